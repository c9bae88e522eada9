; A variable that is set outright holds its value from the start, even if another file can name it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@exported = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @exported
  ret void
}

define i32 @main() {
  %exported = load i32, ptr @exported
  call void @show(i32 %exported)
  ret i32 0
}

declare void @show(i32)
