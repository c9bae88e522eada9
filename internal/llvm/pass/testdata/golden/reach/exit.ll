; Kept code that may call exit reaches the exit handlers, and other files' too. They must find the values of
; that moment.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@letter = internal global i32 0
@folded = internal global i32 0
@exported = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @report() {
  %letter = load i32, ptr @letter
  call i32 @putchar(i32 %letter)
  ret void
}

define internal void @init() {
entry:
  store i32 1, ptr @folded
  store i32 65, ptr @letter
  store i32 1, ptr @exported
  call i32 @__cxa_atexit(ptr @report, ptr null, ptr null)
  %random = call i32 @rand()
  %stops = icmp ne i32 %random, 0
  br i1 %stops, label %stop, label %go
stop:
  call void @exit(i32 0)
  br label %go
go:
  store i32 66, ptr @letter
  store i32 2, ptr @exported
  ret void
}

define i32 @main() {
  %letter = load i32, ptr @letter
  call void @show(i32 %letter)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
declare i32 @putchar(i32)
declare void @exit(i32)
declare i32 @__cxa_atexit(ptr, ptr, ptr)
