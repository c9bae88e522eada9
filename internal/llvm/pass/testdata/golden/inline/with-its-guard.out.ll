; An inline variable folds together with its guard.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

$v = comdat any

@v = linkonce_odr dso_local global i32 3, comdat
@_ZGV1v = linkonce_odr dso_local global i64 1, comdat($v), align 8

define i32 @main() {
  %v = load i32, ptr @v
  call void @show(i32 %v)
  ret i32 0
}

declare void @show(i32)
declare i32 @__cxa_guard_acquire(ptr)
declare void @__cxa_guard_release(ptr)

; @__cxx_global_var_init: folded
