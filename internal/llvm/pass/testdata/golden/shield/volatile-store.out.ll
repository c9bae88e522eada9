; Residual code that stores begins with a volatile store, or LLVM's optimizer would evaluate it as if it ran
; first.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@count = dso_local externally_initialized global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %count = load i32, ptr @count
  call void @show(i32 %count)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = load i32, ptr @count
  %v3 = add i32 %v2, 1
  store i32 %v3, ptr @count, align 4
  ret void
}

; @init: split (order)
