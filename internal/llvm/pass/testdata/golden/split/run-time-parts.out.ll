; Run-time values can be put into aggregates and vectors, stored, and taken apart again.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@low = internal global i32 0
@wide = internal global i128 30064771072
@lanes = internal global <2 x i32> zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %low = load i32, ptr @low
  call void @show(i32 %low)
  %wide = load i32, ptr @wide
  call void @show(i32 %wide)
  %wide.4 = load i32, ptr getelementptr (i8, ptr @wide, i64 4)
  call void @show(i32 %wide.4)
  %lanes = load i32, ptr @lanes
  call void @show(i32 %lanes)
  %lanes.4 = load i32, ptr getelementptr (i8, ptr @lanes, i64 4)
  call void @show(i32 %lanes.4)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @rand()
  %v3 = insertelement <2 x i32> undef, i32 %v2, i32 0
  %v4 = insertelement <2 x i32> %v3, i32 2, i32 1
  %v5 = insertelement <2 x i32> undef, i32 %v2, i32 0
  %v6 = insertelement <2 x i32> %v5, i32 2, i32 1
  %v7 = mul <2 x i32> %v4, %v6
  store i32 %v2, ptr @wide, align 4
  %v9 = trunc i32 %v2 to i8
  store i8 %v9, ptr @low, align 1
  %v11 = lshr i32 %v2, 8
  %v12 = trunc i32 %v11 to i8
  store i8 %v12, ptr getelementptr (i8, ptr @low, i64 1), align 1
  %v14 = extractelement <2 x i32> %v7, i32 0
  store i32 %v14, ptr @lanes, align 4
  %v16 = extractelement <2 x i32> %v7, i32 1
  store i32 %v16, ptr getelementptr (i8, ptr @lanes, i64 4), align 4
  ret void
}

; @init: split (external-call)
