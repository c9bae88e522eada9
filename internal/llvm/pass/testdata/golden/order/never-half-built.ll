; A flag is not set early if a store before it stays for run time.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@seed = dso_local global i32 0
@ready = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  %random = call i32 @rand()
  store i32 %random, ptr @seed
  store i32 1, ptr @ready
  ret void
}

define i32 @main() {
  %seed = load i32, ptr @seed
  call void @show(i32 %seed)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
