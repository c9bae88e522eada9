; A long loop with kept code in each turn stays a loop.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@last = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
entry:
  store i32 1, ptr @folded
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %random = call i32 @rand()
  %mixed = xor i32 %random, %i
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 1000
  br i1 %done, label %exit, label %loop
exit:
  store i32 %mixed, ptr @last
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %last = load i32, ptr @last
  call void @show(i32 %last)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
