; Unknown code may set the allocator up, so each block is rebuilt on the side of it on which it was allocated.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@before = internal global ptr null
@after = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %before = load ptr, ptr @before
  %before.value = load i32, ptr %before
  call void @show(i32 %before.value)
  %after = load ptr, ptr @after
  %after.value = load i32, ptr %after
  call void @show(i32 %after.value)
  call void @free(ptr %before)
  call void @free(ptr %after)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()
declare ptr @malloc(i64)
declare void @free(ptr)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @malloc(i64 16)
  store i64 44850, ptr %v2, align 8
  store ptr %v2, ptr @before, align 8
  call void @unknown()
  %v6 = call ptr @malloc(i64 4)
  store i32 2, ptr %v6, align 4
  store ptr %v6, ptr @after, align 8
  %v9 = getelementptr i8, ptr %v2, i64 8
  store ptr %v6, ptr %v9, align 8
  ret void
}

; @init: split (external-call)
