; A large block that is mostly zero comes from calloc, and only the rest is copied.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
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
  %block = call ptr @calloc(i64 1024, i64 1)
  %sum = call i32 @slow(i32 0)
  store i32 %sum, ptr %block
  store ptr %block, ptr @p
  ret void
}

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
