; A private .init_array variable with no entry left is deleted, from llvm.used too.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@entry = internal constant ptr @a, section ".init_array"
@llvm.used = appending global [2 x ptr] [ptr @entry, ptr @folded], section "llvm.metadata"

define internal void @a() {
  store i32 1, ptr @folded
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)
