; The link goes on from what a file's fold left. It looks past that fold's volatile store and signed
; mark, and keeps the mark for LLVM. The program's own mark and volatile store still hold.
; options: -linked
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@shielded = internal externally_initialized global i32 21, !globalopt.shield !0
@own = internal externally_initialized global i32 4
@port = internal global i8 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.second, ptr null }]

define internal void @globalopt.second() {
  store volatile i8 0, ptr @port
  %old = load i32, ptr @own
  %new = mul i32 %old, 7
  store i32 %new, ptr @own
  ret void
}

define i32 @main() {
  %shielded = load i32, ptr @shielded
  call void @show(i32 %shielded)
  %own = load i32, ptr @own
  call void @show(i32 %own)
  ret i32 0
}

declare void @show(i32)

!0 = !{}

; @globalopt.first: folded
; @globalopt.second: kept (volatile, external-variable)
