; In llvm.global_ctors a folded entry goes, a split one is replaced where it stands, and a kept one is
; untouched.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@more = internal global i32 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @a, ptr null },
  { i32, ptr, ptr } { i32 300, ptr @split, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @kept, ptr null }
]

define internal void @a() {
  store i32 1, ptr @folded
  ret void
}

define internal void @split() {
  store i32 2, ptr @more
  call i32 @putchar(i32 66)
  ret void
}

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
