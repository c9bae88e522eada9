; An atomic store may tell another thread that memory is ready, so it stays, after the stores before it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@data = dso_local externally_initialized global i32 2
@ready = dso_local externally_initialized global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %data = load i32, ptr @data
  call void @show(i32 %data)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  store atomic i32 1, ptr @ready release, align 4
  ret void
}

; @init: split (order)
