; With the promise that nothing runs first, a counter folds.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@count = dso_local global i32 1

define i32 @main() {
  %count = load i32, ptr @count
  call void @show(i32 %count)
  ret i32 0
}

declare void @show(i32)

; @init: folded
