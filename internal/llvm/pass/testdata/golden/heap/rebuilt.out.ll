; A block that may be freed is allocated again at start-up, and filled with stores if it is small.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %block = load ptr, ptr @p
  call void @free(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)
declare void @free(ptr)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @malloc(i64 8)
  store i64 44850, ptr %v2, align 8
  store ptr %v2, ptr @p, align 8
  ret void
}

; @init: folded
