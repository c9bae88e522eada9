; The code generator stops at a null entry, so what follows it is not evaluated.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@never = internal global i32 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @a, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr null, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @late, ptr null }
]

define internal void @a() {
  store i32 1, ptr @folded
  ret void
}

define internal void @late() {
  store i32 1, ptr @never
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %never = load i32, ptr @never
  call void @show(i32 %never)
  ret i32 0
}

declare void @show(i32)
