; A call to an absolute address is unknown code.
; options: -runs-first
target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"
target triple = "thumbv7m-none-eabi"

@private = internal global i32 2
@exported = dso_local global i32 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]



define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void inttoptr (i32 4096 to ptr)()
  store i32 2, ptr @exported
  ret void
}

; @init: split (needs-address)
