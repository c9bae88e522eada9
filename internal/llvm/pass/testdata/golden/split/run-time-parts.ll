; Run-time values can be put into aggregates and vectors, stored, and taken apart again.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@low = internal global i32 0
@wide = internal global i128 0
@lanes = internal global <2 x i32> zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  %cell = alloca i64
  %random = call i32 @rand()
  store i32 %random, ptr %cell
  %upper = getelementptr i8, ptr %cell, i64 4
  store i32 7, ptr %upper
  %whole = load i64, ptr %cell
  %wide = zext i64 %whole to i128
  store i128 %wide, ptr @wide
  %half = load i16, ptr %cell
  %low = zext i16 %half to i32
  store i32 %low, ptr @low
  %lanes = insertelement <2 x i32> <i32 1, i32 2>, i32 %random, i32 0
  %squares = mul <2 x i32> %lanes, %lanes
  store <2 x i32> %squares, ptr @lanes
  ret void
}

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
