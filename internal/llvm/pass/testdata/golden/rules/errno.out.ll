; A change that folded code makes to errno is kept.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@number = internal global i64 9223372036854775807
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %errno = call ptr @__errno_location()
  %code = load i32, ptr %errno
  call void @show(i32 %code)
  ret i32 0
}

declare void @show(i32)
declare ptr @__errno_location()
declare i64 @strtol(ptr, ptr, i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @__errno_location()
  store i32 34, ptr %v2, align 4
  ret void
}

; @init: split (errno)
