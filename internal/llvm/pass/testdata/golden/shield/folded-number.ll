; A folded number that a kept function gives to libm is marked externally_initialized, so that LLVM does not
; compute with it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@angle = internal global double 0.0
@sine = internal global double 0.0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @set, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @use, ptr null }
]

define internal void @set() {
  store double 0.5, ptr @angle
  ret void
}

define internal void @use() {
  %angle = load double, ptr @angle
  %sine = call double @sin(double %angle)
  store double %sine, ptr @sine
  ret void
}

define i32 @main() {
  %sine = load i32, ptr @sine
  call void @show(i32 %sine)
  %sine.4 = load i32, ptr getelementptr (i8, ptr @sine, i64 4)
  call void @show(i32 %sine.4)
  ret i32 0
}

declare void @show(i32)
declare double @sin(double)
