; A change that folded code makes to errno is kept.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@number = internal global i64 0
@digits = private constant [21 x i8] c"99999999999999999999\00"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %n = call i64 @strtol(ptr @digits, ptr null, i32 10)
  store i64 %n, ptr @number
  ret void
}

define i32 @main() {
  %errno = call ptr @__errno_location()
  %code = load i32, ptr %errno
  call void @show(i32 %code)
  ret i32 0
}

declare void @show(i32)
declare ptr @__errno_location()
declare i64 @strtol(ptr, ptr, i32)
