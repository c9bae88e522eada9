; Kept code misses no value from its past and sees none from its future: it prints "A" and then "B".
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@text = internal global [2 x i8] zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i8 65, ptr @text
  call i32 @puts(ptr @text)
  store i8 66, ptr @text
  call i32 @puts(ptr @text)
  store i8 67, ptr @text
  ret void
}

define i32 @main() {
  call i32 @puts(ptr @text)
  ret i32 0
}

declare i32 @puts(ptr)
