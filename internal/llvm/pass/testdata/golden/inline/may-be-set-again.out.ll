; An inline variable that can change stays out of the data: a file that gcc has compiled may initialize it again.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

$v = comdat any

@v = linkonce_odr dso_local global i32 0, comdat
@_ZGV1v = linkonce_odr dso_local global i64 0, comdat($v), align 8
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @__cxx_global_var_init, ptr @v }]

define internal void @__cxx_global_var_init() comdat($v) {
entry:
  %guard = load atomic i8, ptr @_ZGV1v acquire, align 8
  %isClear = icmp eq i8 %guard, 0
  br i1 %isClear, label %acquire, label %done
acquire:
  %acquired = call i32 @__cxa_guard_acquire(ptr @_ZGV1v)
  %isFirst = icmp ne i32 %acquired, 0
  br i1 %isFirst, label %set, label %done
set:
  %value = add i32 1, 2
  store i32 %value, ptr @v
  call void @__cxa_guard_release(ptr @_ZGV1v)
  br label %done
done:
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

; @__cxx_global_var_init: kept (order)
