; A short loop with kept code in each turn is unrolled.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)


define internal void @globalopt.init() {
b0:
  %v0 = call i32 @putchar(i32 65)
  %v1 = call i32 @putchar(i32 66)
  %v2 = call i32 @putchar(i32 67)
  ret void
}

; @init: split (external-call)
