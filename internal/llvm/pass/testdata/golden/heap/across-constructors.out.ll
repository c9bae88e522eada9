; A later constructor finds an earlier one's rebuilt block in a table of addresses.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr null
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.allocate, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @globalopt.print, ptr null }]

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %block = load ptr, ptr @p
  call void @free(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare i32 @puts(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)

@globalopt.slots = internal global [8 x i8] zeroinitializer, align 8

define internal void @globalopt.allocate() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call ptr @malloc(i64 4)
  store i32 65, ptr %v2, align 4
  store ptr %v2, ptr @p, align 8
  store ptr %v2, ptr @globalopt.slots
  ret void
}

define internal void @globalopt.print() {
b0:
  %v0 = load ptr, ptr @globalopt.slots
  %v1 = call i32 @puts(ptr %v0)
  ret void
}

; @allocate: folded
; @print: split (external-call)
