; An .init_array variable that another file can name keeps its shape. A folded entry points to a function that
; does nothing.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@more = internal global i32 2
@list = constant [2 x ptr] [ptr @globalopt.folded, ptr @globalopt.split], section ".init_array", align 8

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %more = load i32, ptr @more
  call void @show(i32 %more)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)


define internal void @globalopt.split() {
b0:
  %v0 = call i32 @putchar(i32 66)
  ret void
}

define internal void @globalopt.folded() {
b0:
  ret void
}

; @a: folded
; @split: split (external-call)
