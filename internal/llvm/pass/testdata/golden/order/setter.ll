; A private variable is within reach of another file if an exported function stores to it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@level = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define void @set_level(i32 %level) {
  store i32 %level, ptr @level
  ret void
}

define internal void @init() {
  store i32 1, ptr @folded
  store i32 2, ptr @level
  ret void
}

define i32 @main() {
  %level = load i32, ptr @level
  call void @show(i32 %level)
  ret i32 0
}

declare void @show(i32)
