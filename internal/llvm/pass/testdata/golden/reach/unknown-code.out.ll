; Unknown code reaches every symbol that another file can name, and what those lead to.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@private = internal global i32 2
@behind = internal global i32 1
@exported = dso_local global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @get() {
  %value = load i32, ptr @behind
  ret i32 %value
}

define i32 @main() {
  %exported = load i32, ptr @exported
  call void @show(i32 %exported)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void @unknown()
  store i32 2, ptr @exported
  store i32 2, ptr @behind
  ret void
}

; @init: split (external-call)
