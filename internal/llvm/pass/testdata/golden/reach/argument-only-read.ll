; An argument that a kept function only reads is published, also if the address passes through a local.
; options: -keep print
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@pair = internal global [2 x i32] zeroinitializer
@copy = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @print(ptr %pair) {
  %slot = alloca ptr
  store ptr %pair, ptr %slot
  %again = load ptr, ptr %slot
  %second = getelementptr i32, ptr %again, i64 1
  %letter = load i32, ptr %second
  call i32 @putchar(i32 %letter)
  ret void
}

define internal void @init() {
  store [2 x i32] [i32 1, i32 65], ptr @pair
  call void @print(ptr @pair)
  %first = load i32, ptr @pair
  store i32 %first, ptr @copy
  ret void
}

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)
