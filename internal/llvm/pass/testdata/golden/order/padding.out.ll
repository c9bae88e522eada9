; Copying a struct loads its padding, which does not make the copy depend on other files.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.pair = type { i8, i32 }
@from = dso_local global %struct.pair { i8 1, i32 2 }
@to = internal global %struct.pair { i8 1, i32 2 }

define i32 @main() {
  %to.4 = load i32, ptr getelementptr (i8, ptr @to, i64 4)
  call void @show(i32 %to.4)
  ret i32 0
}

declare void @show(i32)

; @init: folded
