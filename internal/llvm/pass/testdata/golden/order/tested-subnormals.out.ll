; The link may turn on flush-to-zero, so run time tests that before it takes a result that needs subnormals.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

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
  %tiny = fmul float 0x3810000000000000, 0.5
  %bits = bitcast float %tiny to i32
  %sum = call i32 @slow(i32 %bits)
  store i32 %sum, ptr @sum
  ret void
}

define i32 @main() {
  %sum = load i32, ptr @sum
  call void @show(i32 %sum)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = alloca double, align 8
  br label %b2
b1:
  store i16 -20686, ptr @sum, align 2
  store i8 64, ptr getelementptr (i8, ptr @sum, i64 2), align 1
  br label %b5
b2:
  store double 4.940656e-324, ptr %v2, align 8
  %v8 = load volatile double, ptr %v2, align 8
  %v9 = fadd double %v8, %v8
  %v10 = bitcast double %v9 to i64
  %v11 = icmp ne i64 %v10, 0
  br i1 %v11, label %b3, label %b4
b3:
  br label %b1
b4:
  call void @init()
  br label %b5
b5:
  ret void
}

; @init: split (order)
