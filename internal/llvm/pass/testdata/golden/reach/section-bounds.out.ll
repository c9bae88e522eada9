; A declared variable may be the bound of a named section, so reading it reaches the variables there.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@copy = internal global i32 0
@entry = internal externally_initialized global i32 2, section "entries"
@__start_entries = external global i32
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  %entry = load i32, ptr @entry
  call void @show(i32 %entry)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = load i32, ptr @__start_entries
  store i32 3, ptr @entry
  store i32 %v2, ptr @copy, align 4
  ret void
}

; @init: split (external-variable)
