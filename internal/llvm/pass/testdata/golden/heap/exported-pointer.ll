; A pointer that another file can see is stored only once its rebuilt block is whole, and so is all that comes
; after it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = dso_local global ptr null
@ready = dso_local global i32 0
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
  %block = call ptr @malloc(i64 4)
  %sum = call i32 @slow(i32 0)
  store i32 %sum, ptr %block
  store ptr %block, ptr @p
  store i32 1, ptr @ready
  ret void
}

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)
