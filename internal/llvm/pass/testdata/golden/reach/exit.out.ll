; Kept code that may call exit reaches the exit handlers, and other files' too. They must find the values of
; that moment.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@letter = internal global i32 65
@folded = internal global i32 1
@exported = dso_local global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @report() {
  %letter = load i32, ptr @letter
  call i32 @putchar(i32 %letter)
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


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @__cxa_atexit(ptr @report, ptr null, ptr null)
  %v3 = call i32 @rand()
  %v4 = icmp ne i32 %v3, 0
  br label %b1
b1:
  br i1 %v4, label %b2, label %b3
b2:
  call void @exit(i32 0)
  br label %b3
b3:
  store i32 66, ptr @letter
  store i8 2, ptr @exported, align 1
  ret void
}

; @init: split (exit-handler, external-call)
