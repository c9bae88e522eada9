; Blocks stay with their code if rebuilding them would cost more than it saves.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %block = call ptr @malloc(i64 16)
  %previous = load ptr, ptr @p
  store ptr %previous, ptr %block
  %link = getelementptr i8, ptr %block, i64 8
  store ptr %previous, ptr %link
  store ptr %block, ptr @p
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 2500
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  %block = load ptr, ptr @p
  call void @free(ptr %block)
  call void @show(i32 0)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)
declare void @free(ptr)

; @init: kept (rebuild-cost)
