; Constructors are evaluated in order of priority, and then in the order of the list.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@digits = internal global i32 0
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @two, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @three, ptr null },
  { i32, ptr, ptr } { i32 200, ptr @one, ptr null }
]

define internal void @append(i32 %digit) {
  %old = load i32, ptr @digits
  %shifted = mul i32 %old, 10
  %new = add i32 %shifted, %digit
  store i32 %new, ptr @digits
  ret void
}

define internal void @one() {
  call void @append(i32 1)
  ret void
}

define internal void @two() {
  call void @append(i32 2)
  ret void
}

define internal void @three() {
  call void @append(i32 3)
  ret void
}

define i32 @main() {
  %digits = load i32, ptr @digits
  call void @show(i32 %digits)
  ret i32 0
}

declare void @show(i32)
