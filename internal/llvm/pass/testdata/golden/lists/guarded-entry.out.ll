; llgo calls a package's initializer many times, so its residual code keeps the guard.
; options: -entry pkg.init
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@"pkg.init$guard" = global i1 false

define void @pkg.init() {
b0:
  %v0 = load i1, ptr @pkg.init$guard
  br i1 %v0, label %b1, label %b2
b1:
  ret void
b2:
  store i1 true, ptr @pkg.init$guard
  br label %b3
b3:
  %v5 = call i32 @putchar(i32 65)
  ret void
}

define i32 @main() {
  call void @pkg.init()
  call void @pkg.init()
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)

; @pkg.init: split (external-call)
