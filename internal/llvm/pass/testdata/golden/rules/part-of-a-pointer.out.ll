; Part of a pointer never reaches an initializer.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@target = internal global i32 0
@bytes = internal global [2 x i8] zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = ptrtoint ptr @target to i64
  %v3 = lshr i64 %v2, 8
  %v4 = trunc i64 %v3 to i8
  store i8 %v4, ptr @bytes, align 1
  %v6 = ptrtoint ptr @target to i64
  %v7 = lshr i64 %v6, 16
  %v8 = trunc i64 %v7 to i8
  store i8 %v8, ptr getelementptr (i8, ptr @bytes, i64 1), align 1
  ret void
}

; @init: split (needs-address)
