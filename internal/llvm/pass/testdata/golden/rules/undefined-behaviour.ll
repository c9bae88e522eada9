; Undefined behaviour is never folded. The outermost call that contains it stays.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@quotient = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @divide(i32 %by) {
  %q = sdiv i32 1, %by
  store i32 %q, ptr @quotient
  ret void
}

define internal void @outer() {
  call void @divide(i32 0)
  ret void
}

define internal void @init() {
  store i32 1, ptr @folded
  call void @outer()
  ret void
}
