; A call to an absolute address is unknown code.
; options: -runs-first
target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"
target triple = "thumbv7m-none-eabi"

@private = internal global i32 0
@exported = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @exported
  call void inttoptr (i32 4096 to ptr)()
  store i32 2, ptr @exported
  store i32 2, ptr @private
  ret void
}
