; A flag is not set early if a store before it stays for run time.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@seed = dso_local global i32 0
@ready = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %seed = load i32, ptr @seed
  call void @show(i32 %seed)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @rand()
  store i32 %v2, ptr @seed, align 4
  store i32 1, ptr @ready, align 4
  ret void
}

; @init: split (external-call, order)
