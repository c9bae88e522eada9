; An instruction that cannot run stays. Its result is a run-time value, and evaluation goes on.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@scaled = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal i32 @scale(i32 %value, i32 %by) {
  %product = mul i32 %value, %by
  ret i32 %product
}

define internal void @init() {
  %random = call i32 @rand()
  %by = add i32 1, 2
  %scaled = call i32 @scale(i32 %random, i32 %by)
  store i32 %scaled, ptr @scaled
  store i32 1, ptr @folded
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %scaled = load i32, ptr @scaled
  call void @show(i32 %scaled)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
