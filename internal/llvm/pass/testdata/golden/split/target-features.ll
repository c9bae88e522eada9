; Code is not copied out of a function with other target features than the constructor has.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @special() "target-features"="+sse3" {
  call i32 @putchar(i32 65)
  ret void
}

define internal void @init() {
  store i32 1, ptr @folded
  call void @special()
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)
