; Once kept code stores to some bytes of a variable, only those belong to run time. The others still fold.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@pair = internal global { i32, i32 } { i32 0, i32 1 }
@first = internal global i32 0
@second = internal global i32 1
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.draw, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @globalopt.copy, ptr null }]

define i32 @main() {
  %first = load i32, ptr @first
  call void @show(i32 %first)
  %second = load i32, ptr @second
  call void @show(i32 %second)
  ret i32 0
}

declare i32 @rand() nounwind
declare void @show(i32)


define internal void @globalopt.draw() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @rand()
  store i32 %v2, ptr @pair, align 4
  ret void
}

define internal void @globalopt.copy() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = load i32, ptr @pair
  store i32 %v2, ptr @first, align 4
  ret void
}

; @draw: split (external-call)
; @copy: split (shared-state)
