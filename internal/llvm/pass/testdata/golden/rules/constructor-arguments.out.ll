; The loader passes argc, argv and envp to a constructor, so its parameters are run-time values.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@count = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %count = load i32, ptr @count
  call void @show(i32 %count)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init(i32, ptr) {
b0:
  %v2 = alloca i8
  store volatile i8 0, ptr %v2
  store i32 %0, ptr @count, align 4
  ret void
}

; @init: split (runtime-value)
