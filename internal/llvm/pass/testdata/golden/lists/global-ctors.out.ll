; In llvm.global_ctors a folded entry goes, a split one is replaced where it stands, and a kept one is
; untouched.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@more = internal global i32 2
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 300, ptr @globalopt.split, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @kept, ptr null }]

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

; @split: split (external-call)
; @a: folded
; @kept: kept (external-call)
