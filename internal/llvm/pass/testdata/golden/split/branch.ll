; At a branch on a run-time value, the blocks up to the join stay.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@odd = internal global i32 0
@chosen = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
entry:
  %local = alloca i32
  store i32 5, ptr %local
  %random = call i32 @rand()
  %isOdd = trunc i32 %random to i1
  br i1 %isOdd, label %then, label %join
then:
  store i32 1, ptr @odd
  %old = load i32, ptr %local
  %new = add i32 %old, 1
  store i32 %new, ptr %local
  br label %join
join:
  %choice = phi i32 [ 10, %then ], [ 20, %entry ]
  %value = load i32, ptr %local
  %sum = add i32 %choice, %value
  store i32 %sum, ptr @chosen
  store i32 1, ptr @folded
  ret void
}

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
