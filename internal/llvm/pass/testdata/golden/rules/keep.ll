; Code that sets a variable which the user set aside stays.
; options: -keep aside
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@aside = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @set() {
  store i32 2, ptr @aside
  ret void
}

define internal void @init() {
  store i32 1, ptr @folded
  call void @set()
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %aside = load i32, ptr @aside
  call void @show(i32 %aside)
  ret i32 0
}

declare void @show(i32)
