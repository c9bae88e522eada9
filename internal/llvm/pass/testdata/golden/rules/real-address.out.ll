; What depends on a real address is left to run time.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@remainder = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]



define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = ptrtoint ptr @remainder to i64
  %v3 = urem i64 %v2, 7
  %v4 = trunc i64 %v3 to i32
  store i32 %v4, ptr @remainder
  ret void
}

; @init: split (needs-address)
