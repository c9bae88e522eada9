; After kept code has set the locale, what depends on it stays.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@upper = internal global i32 0
@name = private constant [2 x i8] c"C\00"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %before = call i32 @toupper(i32 97)
  store i32 %before, ptr @folded
  call ptr @setlocale(i32 6, ptr @name)
  %after = call i32 @toupper(i32 228)
  store i32 %after, ptr @upper
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %upper = load i32, ptr @upper
  call void @show(i32 %upper)
  ret i32 0
}

declare void @show(i32)
declare i32 @toupper(i32)
declare ptr @setlocale(i32, ptr)
