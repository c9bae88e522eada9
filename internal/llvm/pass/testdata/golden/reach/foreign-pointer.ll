; An access through another file's pointer reaches every variable that another file can name, and no other.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@private = internal global i32 0
@copy = internal global i32 0
@exported = dso_local global i32 0
@theirs = external global ptr
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @exported
  store i32 1, ptr @private
  %p = load ptr, ptr @theirs
  %value = load i32, ptr %p
  store i32 %value, ptr @copy
  store i32 2, ptr @exported
  store i32 2, ptr @private
  ret void
}
