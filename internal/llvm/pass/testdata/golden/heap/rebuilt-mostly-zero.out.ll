; A large block that is mostly zero comes from calloc, and only the rest is copied.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %p.1020.value.at = getelementptr i8, ptr %p, i64 1020
  %p.1020.value = load i32, ptr %p.1020.value.at
  call void @show(i32 %p.1020.value)
  %block = load ptr, ptr @p
  call void @free(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare ptr @calloc(i64, i64)
declare void @free(ptr)

@globalopt.image = private unnamed_addr constant [2 x i8] c"2\AF", align 8

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @calloc(i64 1, i64 1024)
  call void @llvm.memcpy.p0.p0.i64(ptr %v2, ptr @globalopt.image, i64 2, i1 false)
  store ptr %v2, ptr @p, align 8
  ret void
}

; @init: folded
