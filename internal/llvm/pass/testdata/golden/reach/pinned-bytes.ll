; Once kept code stores to some bytes of a variable, only those belong to run time. The others still fold.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@pair = internal global { i32, i32 } zeroinitializer
@first = internal global i32 0
@second = internal global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @draw, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @copy, ptr null }
]

define internal void @draw() {
  store i32 1, ptr getelementptr (i8, ptr @pair, i64 4)
  %random = call i32 @rand()
  store i32 %random, ptr @pair
  ret void
}

define internal void @copy() {
  %first = load i32, ptr @pair
  store i32 %first, ptr @first
  %second = load i32, ptr getelementptr (i8, ptr @pair, i64 4)
  store i32 %second, ptr @second
  ret void
}

define i32 @main() {
  %first = load i32, ptr @first
  call void @show(i32 %first)
  %second = load i32, ptr @second
  call void @show(i32 %second)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
