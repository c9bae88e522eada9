; What depends on a real address is left to run time.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@remainder = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  %address = ptrtoint ptr @remainder to i64
  %wide = urem i64 %address, 7
  %narrow = trunc i64 %wide to i32
  store i32 %narrow, ptr @remainder
  ret void
}
