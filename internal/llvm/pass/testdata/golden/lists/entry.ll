; An entry's body is replaced by its residual code.
; options: -entry setup
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@drawn = internal global i32 0

define internal i32 @setup() {
  store i32 1, ptr @folded
  %random = call i32 @rand()
  ret i32 %random
}

define i32 @main() {
  %drawn = call i32 @setup()
  call void @show(i32 %drawn)
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)
