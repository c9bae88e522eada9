; A long loop with kept code in each turn stays a loop.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@last = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %last = load i32, ptr @last
  call void @show(i32 %last)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = alloca i32, align 4
  store i32 0, ptr %v2, align 4
  br label %b1
b1:
  %v5 = call i32 @rand()
  %v6 = load i32, ptr %v2, align 4
  %v7 = xor i32 %v5, %v6
  %v8 = load i32, ptr %v2, align 4
  %v9 = add i32 %v8, 1
  %v10 = icmp eq i32 %v9, 1000
  br i1 %v10, label %b3, label %b2
b2:
  %v12 = phi i32 [ %v9, %b1 ]
  store i32 %v12, ptr %v2, align 4
  br label %b1
b3:
  store i32 %v7, ptr @last, align 4
  ret void
}

; @init: split (external-call)
