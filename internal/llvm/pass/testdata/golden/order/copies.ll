; A result that is copied in on time takes stores if it is small, memset if it is uniform, and memcpy
; otherwise.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@small = dso_local global i32 0
@uniform = dso_local global [200 x i8] zeroinitializer
@pointers = dso_local global [20 x ptr] zeroinitializer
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
entry:
  %sum = call i32 @slow(i32 0)
  store i32 %sum, ptr @small
  call void @llvm.memset.p0.i64(ptr @uniform, i8 7, i64 200, i1 false)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr ptr, ptr @pointers, i32 %i
  store ptr @uniform, ptr %slot
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 20
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  %small = load i32, ptr @small
  call void @show(i32 %small)
  %uniform.196 = load i32, ptr getelementptr (i8, ptr @uniform, i64 196)
  call void @show(i32 %uniform.196)
  %pointers = load ptr, ptr @pointers
  %pointers.value = load i32, ptr %pointers
  call void @show(i32 %pointers.value)
  ret i32 0
}

declare void @show(i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
