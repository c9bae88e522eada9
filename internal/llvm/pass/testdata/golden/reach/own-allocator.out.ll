; A library function may call the program's own allocator, so what that names is left to run time.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@calls = internal global i32 0
@text = private constant [2 x i8] c"A\00"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define ptr @malloc(i64 %size) {
  %old = load i32, ptr @calls
  %new = add i32 %old, 1
  store i32 %new, ptr @calls
  ret ptr null
}

declare i32 @puts(ptr)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @puts(ptr @text)
  store i32 0, ptr @calls
  ret void
}

; @init: split (external-call)
