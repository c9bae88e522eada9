; A variable in a section like .bss stays zero, so the store to it stays.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@zeroed = internal externally_initialized global i32 0, section ".bss.zeroed"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %zeroed = load i32, ptr @zeroed
  call void @show(i32 %zeroed)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  store i32 2, ptr @zeroed
  ret void
}

; @init: split (section)
