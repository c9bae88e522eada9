; A constructor in which nothing folds is left as it is.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  call i32 @putchar(i32 65)
  ret void
}

define i32 @main() {
  call void @show(i32 0)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)

; @init: kept (external-call)
