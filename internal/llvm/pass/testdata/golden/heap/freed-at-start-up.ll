; A block that start-up frees leaves nothing behind.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@n = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %block = call ptr @malloc(i64 4)
  store i32 1, ptr %block
  %n = load i32, ptr %block
  store i32 %n, ptr @n
  call void @free(ptr %block)
  ret void
}

define i32 @main() {
  %n = load i32, ptr @n
  call void @show(i32 %n)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)
declare void @free(ptr)
