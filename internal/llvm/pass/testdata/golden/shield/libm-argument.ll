; sin stays for the target's libm. Its argument passes through a volatile load, or LLVM would compute it with
; the host's.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@sine = internal global double 0.0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  %angle = fadd double 0.25, 0.25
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
