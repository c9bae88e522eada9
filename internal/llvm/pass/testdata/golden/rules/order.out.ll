; Constructors are evaluated in order of priority, and then in the order of the list.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@digits = internal global i32 123

define i32 @main() {
  %digits = load i32, ptr @digits
  call void @show(i32 %digits)
  ret i32 0
}

declare void @show(i32)

; @one: folded
; @two: folded
; @three: folded
