; C and C++ do not let a plain store happen early, so the result is computed now and copied in on time.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@squares = dso_local externally_initialized global [16 x i32] zeroinitializer, !globalopt.shield !{}
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %squares.12 = load i32, ptr getelementptr (i8, ptr @squares, i64 12)
  call void @show(i32 %squares.12)
  ret i32 0
}

declare void @show(i32)

@globalopt.bytes = private constant [64 x i8] c"\00\00\00\00\01\00\00\00\04\00\00\00\09\00\00\00\10\00\00\00\19\00\00\00$\00\00\001\00\00\00@\00\00\00Q\00\00\00d\00\00\00y\00\00\00\90\00\00\00\A9\00\00\00\C4\00\00\00\E1\00\00\00", align 8

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void @llvm.memcpy.p0.p0.i64(ptr @squares, ptr @globalopt.bytes, i64 64, i1 false)
  ret void
}

; @init: split (order)
