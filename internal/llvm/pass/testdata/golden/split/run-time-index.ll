; A load at a run-time index stays, and the table that it reads is folded.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@squares = internal global [8 x i32] zeroinitializer
@picked = internal global i32 0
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
  %done = icmp eq i32 %next, 8
  br i1 %done, label %exit, label %loop
exit:
  %random = call i32 @rand()
  %index = and i32 %random, 7
  %at = getelementptr i32, ptr @squares, i32 %index
  %picked = load i32, ptr %at
  store i32 %picked, ptr @picked
  ret void
}

define i32 @main() {
  %picked = load i32, ptr @picked
  call void @show(i32 %picked)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
