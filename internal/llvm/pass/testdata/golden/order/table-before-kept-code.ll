; A table that is finished before any kept code is early, although the rest of the constructor is not.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@squares = dso_local global [20 x i32] zeroinitializer
@ready = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i32, ptr @squares, i32 %i
  %square = mul i32 %i, %i
  store i32 %square, ptr %slot
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 20
  br i1 %done, label %exit, label %loop
exit:
  call void @unknown()
  store i32 1, ptr @ready
  ret void
}

define i32 @main() {
  %squares.12 = load i32, ptr getelementptr (i8, ptr @squares, i64 12)
  call void @show(i32 %squares.12)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()
