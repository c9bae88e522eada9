; A large block from operator new is cleared and copied in runs.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %p.1020.value.at = getelementptr i8, ptr %p, i64 1020
  %p.1020.value = load i32, ptr %p.1020.value.at
  call void @show(i32 %p.1020.value)
  %block = load ptr, ptr @p
  call void @_ZdlPv(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare ptr @_Znwm(i64)
declare void @_ZdlPv(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

@globalopt.image = private unnamed_addr constant [2 x i8] c"2\AF", align 8

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @_Znwm(i64 1024)
  %v3 = getelementptr i8, ptr %v2, i64 2
  call void @llvm.memset.p0.i64(ptr %v3, i8 0, i64 1022, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %v2, ptr @globalopt.image, i64 2, i1 false)
  store ptr %v2, ptr @p, align 8
  ret void
}

; @init: folded
