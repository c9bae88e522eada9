; Code stays while a mutex is held. It cannot reach the mutex, so the lock and the unlock fold.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@mutex = internal global [40 x i8] zeroinitializer, align 8
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  call i32 @pthread_mutex_lock(ptr @mutex)
  call i32 @putchar(i32 65)
  call i32 @pthread_mutex_unlock(ptr @mutex)
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare void @show(i32)
declare i32 @putchar(i32)
declare i32 @pthread_mutex_lock(ptr)
declare i32 @pthread_mutex_unlock(ptr)
