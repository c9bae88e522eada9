; Part of a pointer never reaches an initializer.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@target = internal global i32 0
@bytes = internal global [2 x i8] zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  %cell = alloca ptr
  store ptr @target, ptr %cell
  %second = getelementptr i8, ptr %cell, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr @bytes, ptr %second, i64 2, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
