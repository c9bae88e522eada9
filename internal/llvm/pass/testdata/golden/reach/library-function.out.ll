; A known library function reaches its arguments as its model says: printf reads a string, and writes through
; %n.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@format = private constant [5 x i8] c"%s%n\00"
@plain = private constant [4 x i8] c"%s\0A\00"
@text = internal global [2 x i8] c"A\00"
@length = internal global i32 0
@copy = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)
declare i32 @printf(ptr, ...)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 (ptr, ...) @printf(ptr @plain, ptr @text)
  %v3 = call i32 (ptr, ...) @printf(ptr @format, ptr @plain, ptr @length)
  %v4 = load i32, ptr @length
  store i32 %v4, ptr @copy, align 4
  ret void
}

; @init: split (external-call)
