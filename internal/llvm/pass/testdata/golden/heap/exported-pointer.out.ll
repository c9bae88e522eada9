; A pointer that another file can see is stored only once its rebuilt block is whole, and so is all that comes
; after it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = dso_local externally_initialized global ptr null
@ready = dso_local externally_initialized global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @malloc(i64 4)
  store i32 44850, ptr %v2, align 4
  store ptr %v2, ptr @p, align 8
  store i32 1, ptr @ready, align 4
  ret void
}

; @init: split (order)
