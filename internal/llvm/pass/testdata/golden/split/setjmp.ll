; A function that calls setjmp stays a call.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@inner = internal global i32 0
@buffer = internal global [200 x i8] zeroinitializer, align 16
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @jumps() {
  store i32 2, ptr @inner
  call i32 @_setjmp(ptr @buffer)
  ret void
}

define internal void @init() {
  store i32 1, ptr @folded
  call void @jumps()
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %inner = load i32, ptr @inner
  call void @show(i32 %inner)
  ret i32 0
}

declare void @show(i32)
declare i32 @_setjmp(ptr) returns_twice
