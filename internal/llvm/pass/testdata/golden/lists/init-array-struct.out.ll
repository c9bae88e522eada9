; A private .init_array variable that is a struct of pointers loses its folded entries too.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@more = internal global i32 2
@list = internal constant { ptr, ptr } { ptr @globalopt.split, ptr @kept }, section ".init_array", align 8

define internal void @kept() {
  call i32 @putchar(i32 65)
  ret void
}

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

; @a: folded
; @split: split (external-call)
; @kept: kept (external-call)
