; An inline variable that registers an exit handler is copied in under its guard, so that the handler is
; registered once.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

$v = comdat any

@v = linkonce_odr dso_local global i32 0, comdat
@_ZGV1v = linkonce_odr dso_local global i64 0, comdat($v), align 8
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.__cxx_global_var_init, ptr @v }]

define internal void @destroy() {
  call void @show(i32 -1)
  ret void
}

define i32 @main() {
  %v = load i32, ptr @v
  call void @show(i32 %v)
  ret i32 0
}

declare void @show(i32)
declare i32 @__cxa_guard_acquire(ptr)
declare void @__cxa_guard_release(ptr)
declare i32 @__cxa_atexit(ptr, ptr, ptr)


define internal void @globalopt.__cxx_global_var_init() comdat($v) {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = load i64, ptr @_ZGV1v, align 8
  %v3 = icmp eq i64 %v2, 0
  br i1 %v3, label %b1, label %b2
b1:
  %v5 = call i32 @__cxa_atexit(ptr @destroy, ptr null, ptr null)
  store i8 1, ptr @_ZGV1v, align 1
  store i16 -20686, ptr @v, align 2
  br label %b2
b2:
  ret void
}

; @__cxx_global_var_init: split (exit-handler, order)
