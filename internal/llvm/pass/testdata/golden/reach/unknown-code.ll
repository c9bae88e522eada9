; Unknown code reaches every symbol that another file can name, and what those lead to.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@private = internal global i32 0
@behind = internal global i32 0
@exported = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define i32 @get() {
  %value = load i32, ptr @behind
  ret i32 %value
}

define internal void @init() {
  store i32 1, ptr @exported
  store i32 1, ptr @behind
  store i32 1, ptr @private
  call void @unknown()
  store i32 2, ptr @exported
  store i32 2, ptr @behind
  store i32 2, ptr @private
  ret void
}

define i32 @main() {
  %exported = load i32, ptr @exported
  call void @show(i32 %exported)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()
