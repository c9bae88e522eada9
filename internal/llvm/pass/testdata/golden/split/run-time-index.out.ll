; A load at a run-time index stays, and the table that it reads is folded.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@squares = internal global [8 x i32] [i32 0, i32 1, i32 4, i32 9, i32 16, i32 25, i32 36, i32 49]
@picked = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %picked = load i32, ptr @picked
  call void @show(i32 %picked)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @rand()
  %v3 = and i32 %v2, 7
  %v4 = getelementptr i32, ptr @squares, i32 %v3
  %v5 = load i32, ptr %v4
  store i32 %v5, ptr @picked, align 4
  ret void
}

; @init: split (external-call)
