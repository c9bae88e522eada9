; A private variable is within reach of another file if an exported function stores to it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@level = internal externally_initialized global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define void @set_level(i32 %level) {
  store i32 %level, ptr @level
  ret void
}

define i32 @main() {
  %level = load i32, ptr @level
  call void @show(i32 %level)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  store i32 2, ptr @level, align 4
  ret void
}

; @init: split (order)
