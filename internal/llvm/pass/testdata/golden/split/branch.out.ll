; At a branch on a run-time value, the blocks up to the join stay.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@odd = internal global i32 0
@chosen = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %odd = load i32, ptr @odd
  call void @show(i32 %odd)
  %chosen = load i32, ptr @chosen
  call void @show(i32 %chosen)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = alloca i32, align 4
  %v3 = call i32 @rand()
  %v4 = trunc i32 %v3 to i1
  store i32 5, ptr %v2, align 4
  br label %b1
b1:
  br i1 %v4, label %b2, label %b3
b2:
  store i32 1, ptr @odd
  %v9 = load i32, ptr %v2
  %v10 = add i32 %v9, 1
  store i32 %v10, ptr %v2
  br label %b3
b3:
  %v13 = phi i32 [ 20, %b1 ], [ 10, %b2 ]
  %v14 = load i32, ptr %v2, align 4
  %v15 = add i32 %v13, %v14
  store i32 %v15, ptr @chosen, align 4
  ret void
}

; @init: split (external-call)
