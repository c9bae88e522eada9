; Kept code that lies over 128 calls deep stays inside a call.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@drawn = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal i32 @descend(i32 %depth) {
entry:
  %isBottom = icmp eq i32 %depth, 0
  br i1 %isBottom, label %bottom, label %deeper
bottom:
  %random = call i32 @rand()
  ret i32 %random
deeper:
  %less = sub i32 %depth, 1
  %result = call i32 @descend(i32 %less)
  ret i32 %result
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %drawn = load i32, ptr @drawn
  call void @show(i32 %drawn)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @descend(i32 137)
  store i32 %v2, ptr @drawn, align 4
  ret void
}

; @init: split (external-call)
