; A local that kept code uses gets a place in the residual code, with the bytes that it had.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %text = alloca [4 x i8]
  store [4 x i8] c"abc\00", ptr %text
  call i32 @puts(ptr %text)
  store i32 1, ptr @folded
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)
declare i32 @puts(ptr)
