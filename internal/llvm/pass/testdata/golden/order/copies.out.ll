; A result that is copied in on time takes stores if it is small, memset if it is uniform, and memcpy
; otherwise.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@small = dso_local externally_initialized global i32 0, !globalopt.shield !{}
@uniform = dso_local externally_initialized global [200 x i8] zeroinitializer, !globalopt.shield !{}
@pointers = dso_local externally_initialized global [20 x ptr] zeroinitializer, !globalopt.shield !{}
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %small = load i32, ptr @small
  call void @show(i32 %small)
  %uniform.196 = load i32, ptr getelementptr (i8, ptr @uniform, i64 196)
  call void @show(i32 %uniform.196)
  %pointers = load ptr, ptr @pointers
  %pointers.value = load i32, ptr %pointers
  call void @show(i32 %pointers.value)
  ret i32 0
}

declare void @show(i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

@globalopt.bytes = private constant <{ ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr, ptr }> <{ ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform, ptr @uniform }>, align 8

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  store i32 44850, ptr @small, align 4
  call void @llvm.memset.p0.i64(ptr @uniform, i8 7, i64 200, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr @pointers, ptr @globalopt.bytes, i64 160, i1 false)
  ret void
}

; @init: split (order)
