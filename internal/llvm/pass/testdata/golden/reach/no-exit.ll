; A program that never exits needs no exit handlers.
; options: -no-exit
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@n = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @report() {
  call void @unknown()
  ret void
}

define internal void @init() {
  store i32 1, ptr @n
  call i32 @atexit(ptr @report)
  ret void
}

declare void @unknown()
declare i32 @atexit(ptr)
