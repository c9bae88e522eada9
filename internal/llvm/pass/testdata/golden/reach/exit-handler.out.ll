; Registering an exit handler stays, and the handler sees the final values. One that does nothing is dropped.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@n = internal global i32 2
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @report() {
  %n = load i32, ptr @n
  call void @show(i32 %n)
  ret void
}

define i32 @main() {
  %n = load i32, ptr @n
  call void @show(i32 %n)
  ret i32 0
}

declare void @show(i32)
declare i32 @__cxa_atexit(ptr, ptr, ptr)


define internal void @globalopt.init() {
b0:
  %v0 = call i32 @__cxa_atexit(ptr @report, ptr null, ptr null)
  ret void
}

; @init: split (exit-handler)
