; What an early pointer leads to comes within reach of other files, so it is early too.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@private = internal global i32 0
@exported = dso_local global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @private
  store ptr @private, ptr @exported
  ret void
}

define i32 @main() {
  %exported = load ptr, ptr @exported
  %exported.value = load i32, ptr %exported
  call void @show(i32 %exported.value)
  ret i32 0
}

declare void @show(i32)
