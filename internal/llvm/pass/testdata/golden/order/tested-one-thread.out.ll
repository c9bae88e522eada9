; A once flag that another file can name is taken ahead of time only if run time finds it clear, and no second
; thread.
; options: -linked
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@once = dso_local externally_initialized global i32 0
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

define internal void @fill() {
  %globalopt.0.done0.is = call i1 @globalopt.once()
  br i1 %globalopt.0.done0.is, label %globalopt.0.done0, label %globalopt.0.try1
globalopt.0.done0:
  ret void
globalopt.0.try1:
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

@__libc_single_threaded = extern_weak global i8

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  br label %b2
b1:
  store i8 2, ptr @once, align 1
  store i16 -20686, ptr @sum, align 2
  br label %b7
b2:
  %v6 = icmp ne ptr @__libc_single_threaded, null
  br i1 %v6, label %b3, label %b6
b3:
  %v8 = load i8, ptr @__libc_single_threaded, align 1
  %v9 = icmp ne i8 %v8, 0
  br i1 %v9, label %b4, label %b6
b4:
  %v11 = load i32, ptr @once, align 4
  %v12 = icmp eq i32 %v11, 0
  br i1 %v12, label %b5, label %b6
b5:
  br label %b1
b6:
  call void @init()
  br label %b7
b7:
  ret void
}

define internal i1 @globalopt.once() {
b0:
  br label %b1
b1:
  store i32 44850, ptr @sum, align 4
  ret i1 true
}

; @init: split (order)
; @fill: split (order)
