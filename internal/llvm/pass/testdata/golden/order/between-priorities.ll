; Another file's constructor may run between two priorities, and change what it can reach.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@shared = dso_local global i32 0
@copy = internal global i32 0
@folded = internal global i32 0
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 200, ptr @early, ptr null },
  { i32, ptr, ptr } { i32 400, ptr @late, ptr null }
]

define internal void @early() {
  store i32 1, ptr @shared
  ret void
}

define internal void @late() {
  store i32 1, ptr @folded
  %value = load i32, ptr @shared
  store i32 %value, ptr @copy
  ret void
}

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)
