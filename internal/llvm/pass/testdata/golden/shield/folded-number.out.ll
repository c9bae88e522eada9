; A folded number that a kept function gives to libm is marked externally_initialized, so that LLVM does not
; compute with it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@angle = internal externally_initialized global double 5.000000e-01
@sine = internal externally_initialized global double 0.0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @use, ptr null }]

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

; @set: folded
; @use: kept (libm)
