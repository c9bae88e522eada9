; C and C++ do not let a plain store happen early, so the result is computed now and copied in on time.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@squares = dso_local global [16 x i32] zeroinitializer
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
  %done = icmp eq i32 %next, 16
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  %squares.12 = load i32, ptr getelementptr (i8, ptr @squares, i64 12)
  call void @show(i32 %squares.12)
  ret i32 0
}

declare void @show(i32)
