; An access through another file's pointer reaches every variable that another file can name, and no other.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@private = internal global i32 2
@copy = internal global i32 0
@exported = dso_local externally_initialized global i32 1
@theirs = external global ptr
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]



define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = load ptr, ptr @theirs
  %v3 = load i32, ptr %v2
  store i32 2, ptr @exported
  store i32 %v3, ptr @copy, align 4
  ret void
}

; @init: split (external-variable)
