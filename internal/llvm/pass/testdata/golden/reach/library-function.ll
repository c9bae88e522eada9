; A known library function reaches its arguments as its model says: printf reads a string, and writes through
; %n.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@format = private constant [5 x i8] c"%s%n\00"
@plain = private constant [4 x i8] c"%s\0A\00"
@text = internal global [2 x i8] zeroinitializer
@length = internal global i32 0
@copy = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i8 65, ptr @text
  call i32 (ptr, ...) @printf(ptr @plain, ptr @text)
  call i32 (ptr, ...) @printf(ptr @format, ptr @plain, ptr @length)
  %length = load i32, ptr @length
  store i32 %length, ptr @copy
  ret void
}

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)
declare i32 @printf(ptr, ...)
