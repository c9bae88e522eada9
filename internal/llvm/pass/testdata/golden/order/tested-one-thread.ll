; A once flag that another file can name is taken ahead of time only if run time finds it clear, and no second
; thread.
; options: -linked
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@once = dso_local global i32 0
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

define internal void @fill() {
  %sum = call i32 @slow(i32 0)
  store i32 %sum, ptr @sum
  ret void
}

define internal void @init() {
  call i32 @pthread_once(ptr @once, ptr @fill)
  ret void
}

declare i32 @pthread_once(ptr, ptr)

define i32 @main() {
  %sum = load i32, ptr @sum
  call void @show(i32 %sum)
  ret i32 0
}

declare void @show(i32)
