; Unknown code may set the allocator up, so each block is rebuilt on the side of it on which it was allocated.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@before = internal global ptr null
@after = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal i32 @slow(i32 %seed) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %seed, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 300
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define internal void @init() {
  %sum = call i32 @slow(i32 0)
  %before = call ptr @malloc(i64 16)
  store i32 %sum, ptr %before
  store ptr %before, ptr @before
  call void @unknown()
  %after = call ptr @malloc(i64 4)
  store i32 2, ptr %after
  store ptr %after, ptr @after
  %link = getelementptr i8, ptr %before, i64 8
  store ptr %after, ptr %link
  ret void
}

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
