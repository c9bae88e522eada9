; Weak, externally initialized and thread-local variables, and volatile accesses, belong to run time.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@register = internal global i32 0
@weak = weak global i32 0
@loaded = internal externally_initialized global i32 0
@local = internal thread_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  store i32 2, ptr @weak
  store i32 3, ptr @loaded
  store i32 4, ptr @local
  store volatile i32 5, ptr @register
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %weak = load i32, ptr @weak
  call void @show(i32 %weak)
  %loaded = load i32, ptr @loaded
  call void @show(i32 %loaded)
  %local = load i32, ptr @local
  call void @show(i32 %local)
  %register = load i32, ptr @register
  call void @show(i32 %register)
  ret i32 0
}

declare void @show(i32)
