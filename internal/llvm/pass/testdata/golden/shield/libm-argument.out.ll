; sin stays for the target's libm. Its argument passes through a volatile load, or LLVM would compute it with
; the host's.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@sine = internal global double 0.0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %sine = load i32, ptr @sine
  call void @show(i32 %sine)
  %sine.4 = load i32, ptr getelementptr (i8, ptr @sine, i64 4)
  call void @show(i32 %sine.4)
  ret i32 0
}

declare void @show(i32)
declare double @sin(double)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = alloca double, align 8
  store double 5.000000e-01, ptr %v2, align 8
  %v4 = load volatile double, ptr %v2, align 8
  %v5 = call double @sin(double %v4)
  store double %v5, ptr @sine, align 8
  ret void
}

; @init: split (libm)
