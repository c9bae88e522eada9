; A callee whose copy would be long and save little stays a call.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @alphabet() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call i32 @rand()
  call i32 @putchar(i32 65)
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 26
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
declare i32 @putchar(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void @alphabet()
  ret void
}

; @init: split (external-call)
