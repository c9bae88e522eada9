; Where a callee's paths never join, the blocks up to its returns stay, and the caller goes on.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@sign = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal i32 @classify(i32 %n) {
entry:
  switch i32 %n, label %other [ i32 0, label %zero ]
zero:
  ret i32 0
other:
  ret i32 1
}

define internal void @init() {
  %random = call i32 @rand()
  %sign = call i32 @classify(i32 %random)
  store i32 %sign, ptr @sign
  store i32 1, ptr @folded
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %sign = load i32, ptr @sign
  call void @show(i32 %sign)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
