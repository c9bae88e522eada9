; Where a callee's paths never join, the blocks up to its returns stay, and the caller goes on.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@sign = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %sign = load i32, ptr @sign
  call void @show(i32 %sign)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @rand()
  br label %b1
b1:
  switch i32 %v2, label %b3 [ i32 0, label %b2 ]
b2:
  br label %b4
b3:
  br label %b4
b4:
  %v7 = phi i32 [ 0, %b2 ], [ 1, %b3 ]
  store i32 %v7, ptr @sign, align 4
  ret void
}

; @init: split (external-call)
