; A block is rebuilt by the kind of allocator that made it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %block = load ptr, ptr @p
  call void @free(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare void @free(ptr)
declare ptr @aligned_alloc(i64, i64)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @aligned_alloc(i64 64, i64 64)
  store i64 44850, ptr %v2, align 8
  %v4 = getelementptr i8, ptr %v2, i64 8
  store i64 0, ptr %v4, align 8
  %v6 = getelementptr i8, ptr %v2, i64 16
  store i64 0, ptr %v6, align 8
  %v8 = getelementptr i8, ptr %v2, i64 24
  store i64 0, ptr %v8, align 8
  %v10 = getelementptr i8, ptr %v2, i64 32
  store i64 0, ptr %v10, align 8
  %v12 = getelementptr i8, ptr %v2, i64 40
  store i64 0, ptr %v12, align 8
  %v14 = getelementptr i8, ptr %v2, i64 48
  store i64 0, ptr %v14, align 8
  %v16 = getelementptr i8, ptr %v2, i64 56
  store i64 0, ptr %v16, align 8
  store ptr %v2, ptr @p, align 8
  ret void
}

; @init: folded
