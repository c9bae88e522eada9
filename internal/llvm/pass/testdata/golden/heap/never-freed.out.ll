; A block that provably is never freed becomes data.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal constant ptr @globalopt.block

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)

@globalopt.block = internal constant [8 x i8] c"2\AF\00\00\00\00\00\00", align 16

; @init: folded
