; Without an operating system, two copies of the code cost too much, so there is no test and the code stays.
target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"
target triple = "thumbv7m-none-eabi"

@seed = dso_local global i32 0
@sum = internal global i32 0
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
  %seed = load i32, ptr @seed
  %sum = call i32 @slow(i32 %seed)
  store i32 %sum, ptr @sum
  ret void
}
