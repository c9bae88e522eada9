; Assembly reaches the variables that its text names, even private ones.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@named = internal global i32 1
@copy = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @named], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  call void asm sideeffect "incl named(%rip)", "~{memory},~{flags}"()
  %v3 = load i32, ptr @named
  store i32 %v3, ptr @copy, align 4
  ret void
}

; @init: split (inline-asm)
