; A kept function reaches what it and its callees name. What it only reads is published, so a later store
; folds and is passed on. What it writes escapes, so later accesses stay.
; options: -keep kept
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@read = internal global i32 1
@written = internal global i32 0
@unseen = internal global i32 4
@copy = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @copy.over(ptr %from) {
  %value = load i32, ptr %from
  store i32 %value, ptr @written
  ret void
}

define internal void @kept() {
  call void @copy.over(ptr @read)
  ret void
}

define i32 @main() {
  %read = load i32, ptr @read
  call void @show(i32 %read)
  %written = load i32, ptr @written
  call void @show(i32 %written)
  %unseen = load i32, ptr @unseen
  call void @show(i32 %unseen)
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void @kept()
  %v3 = load i32, ptr @written
  store i32 %v3, ptr @copy, align 4
  store i8 3, ptr @read, align 1
  ret void
}

; @init: split (requested)
