; Code that sets a variable which the user set aside stays.
; options: -keep aside
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@aside = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @set() {
  store i32 2, ptr @aside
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


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void @set()
  ret void
}

; @init: split (requested)
