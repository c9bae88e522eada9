; Another file's constructor may run between two priorities, and change what it can reach.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@shared = dso_local externally_initialized global i32 1
@copy = internal global i32 0
@folded = internal global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 400, ptr @globalopt.late, ptr null }]

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.late() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = load i32, ptr @shared
  store i32 %v2, ptr @copy, align 4
  ret void
}

; @early: folded
; @late: split (shared-state)
