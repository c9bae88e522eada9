; An atomic store may tell another thread that memory is ready, so it stays, after the stores before it.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@data = dso_local global i32 0
@ready = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  store i32 2, ptr @data
  store atomic i32 1, ptr @ready release, align 4
  ret void
}

define i32 @main() {
  %data = load i32, ptr @data
  call void @show(i32 %data)
  %ready = load i32, ptr @ready
  call void @show(i32 %ready)
  ret i32 0
}

declare void @show(i32)
