; A large block from operator new is cleared and copied in runs.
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
  %block = call ptr @_Znwm(i64 1024)
  %sum = call i32 @slow(i32 0)
  store i32 %sum, ptr %block
  %rest = getelementptr i8, ptr %block, i64 4
  call void @llvm.memset.p0.i64(ptr %rest, i8 0, i64 1020, i1 false)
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
  call void @_ZdlPv(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
