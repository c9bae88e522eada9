; Nothing above a constructor catches, so a kept call whose landing pad only cleans up becomes a plain call.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@cleaned = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %cleaned = load i32, ptr @cleaned
  call void @show(i32 %cleaned)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()
declare i32 @__gxx_personality_v0(...)


define internal void @globalopt.init() {
b0:
  call void @unknown()
  ret void
}

; @init: split (external-call)
