; Assembly reaches the variables that its text names, even private ones.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@named = internal global i32 0
@copy = internal global i32 0
@llvm.used = appending global [1 x ptr] [ptr @named], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @folded
  store i32 1, ptr @named
  call void asm sideeffect "incl named(%rip)", "~{memory},~{flags}"()
  %value = load i32, ptr @named
  store i32 %value, ptr @copy
  ret void
}

define i32 @main() {
  %copy = load i32, ptr @copy
  call void @show(i32 %copy)
  ret i32 0
}

declare void @show(i32)
