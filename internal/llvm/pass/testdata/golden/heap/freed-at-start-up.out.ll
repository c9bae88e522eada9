; A block that start-up frees leaves nothing behind.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@n = internal global i32 1

define i32 @main() {
  %n = load i32, ptr @n
  call void @show(i32 %n)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)
declare void @free(ptr)

; @init: folded
