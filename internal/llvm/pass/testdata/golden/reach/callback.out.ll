; A function whose address kept code holds may run at any time, so all that it names escapes.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@n = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @handler(i32 %signal) {
  store i32 %signal, ptr @n
  ret void
}

declare ptr @signal(i32, ptr)

define i32 @main() {
  %n = load i32, ptr @n
  call void @show(i32 %n)
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @signal(i32 10, ptr @handler)
  store i32 1, ptr @n
  ret void
}

; @init: split (external-call)
