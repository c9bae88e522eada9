; A stack address never reaches an initializer.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@dangling = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %p = load ptr, ptr @dangling
  %isSet = icmp ne ptr %p, null
  %n = zext i1 %isSet to i32
  call void @show(i32 %n)
  ret i32 0
}

declare void @show(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = alloca i8, i64 1, align 16
  store ptr %v2, ptr @dangling, align 8
  ret void
}

; @init: split (needs-address)
