; In firmware the hooks are those of the linker's --wrap.
; options: -static-heap -runs-first
target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"
target triple = "thumbv7m-none-eabi"

@p = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  %block = call ptr @malloc(i32 4)
  store i32 1, ptr %block
  store ptr %block, ptr @p
  ret void
}

define void @release() {
  %block = load ptr, ptr @p
  call void @free(ptr %block)
  ret void
}

declare ptr @malloc(i32)

declare void @free(ptr)
