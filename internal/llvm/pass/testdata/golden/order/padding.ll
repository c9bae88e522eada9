; Copying a struct loads its padding, which does not make the copy depend on other files.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.pair = type { i8, i32 }
@from = dso_local global %struct.pair zeroinitializer
@to = internal global %struct.pair zeroinitializer
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i8 1, ptr @from
  store i32 2, ptr getelementptr (i8, ptr @from, i64 4)
  %both = load i64, ptr @from, align 4
  store i64 %both, ptr @to, align 4
  ret void
}

define i32 @main() {
  %to.4 = load i32, ptr getelementptr (i8, ptr @to, i64 4)
  call void @show(i32 %to.4)
  ret i32 0
}

declare void @show(i32)
