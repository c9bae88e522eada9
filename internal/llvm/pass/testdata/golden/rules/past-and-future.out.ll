; Kept code misses no value from its past and sees none from its future: it prints "A" and then "B".
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@text = internal global [2 x i8] c"A\00"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  call i32 @puts(ptr @text)
  ret i32 0
}

declare i32 @puts(ptr)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @puts(ptr @text)
  store i8 66, ptr @text, align 1
  %v4 = call i32 @puts(ptr @text)
  store i8 67, ptr @text, align 1
  ret void
}

; @init: split (external-call)
