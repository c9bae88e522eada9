; A table that is finished before any kept code is early, although the rest of the constructor is not.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@squares = dso_local global [20 x i32] [i32 0, i32 1, i32 4, i32 9, i32 16, i32 25, i32 36, i32 49, i32 64, i32 81, i32 100, i32 121, i32 144, i32 169, i32 196, i32 225, i32 256, i32 289, i32 324, i32 361]
@ready = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %squares.12 = load i32, ptr getelementptr (i8, ptr @squares, i64 12)
  call void @show(i32 %squares.12)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void @unknown()
  store i32 1, ptr @ready
  ret void
}

; @init: split (external-call)
