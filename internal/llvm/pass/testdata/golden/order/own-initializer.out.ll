; A C++ variable's own initialization may be early. A store that its initializer makes elsewhere happens on
; time.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@plain = dso_local global i32 1
@noisy = dso_local externally_initialized global i32 0, !globalopt.shield !{}
@other = dso_local externally_initialized global i32 0, !globalopt.shield !{}
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %plain = load i32, ptr @plain
  call void @show(i32 %plain)
  %noisy = load i32, ptr @noisy
  call void @show(i32 %noisy)
  %other = load i32, ptr @other
  call void @show(i32 %other)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  store i32 2, ptr @other, align 4
  store i32 44850, ptr @noisy, align 4
  ret void
}

; @init: split (order)
