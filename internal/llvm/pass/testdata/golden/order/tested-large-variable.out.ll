; A large variable is tested by comparing it with a copy of its initializer.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@seeds = dso_local externally_initialized global [32 x i32] zeroinitializer
@sum = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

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
  %seed = load i32, ptr @seeds
  %sum = call i32 @slow(i32 %seed)
  store i32 %sum, ptr @sum
  ret void
}

define i32 @main() {
  %sum = load i32, ptr @sum
  call void @show(i32 %sum)
  ret i32 0
}

declare void @show(i32)

@globalopt.initial = private global [128 x i8] zeroinitializer, align 8

declare i32 @memcmp(ptr, ptr, i64)

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  br label %b2
b1:
  store i16 -20686, ptr @sum, align 2
  br label %b5
b2:
  %v5 = call i32 @memcmp(ptr @seeds, ptr @globalopt.initial, i64 128)
  %v6 = icmp eq i32 %v5, 0
  br i1 %v6, label %b3, label %b4
b3:
  br label %b1
b4:
  call void @init()
  br label %b5
b5:
  ret void
}

; @init: split (order)
