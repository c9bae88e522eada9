; The test goes before the first C++ initializer that needs it, so those before it are still early.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@plain = dso_local global i32 0
@seed = dso_local global i32 0
@sum = dso_local global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal i32 @slow(i32 %seed) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %seed, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 300
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define internal void @__cxx_global_var_init() {
  store i32 1, ptr @plain
  ret void
}

define internal void @__cxx_global_var_init.1() {
  %seed = load i32, ptr @seed
  %sum = call i32 @slow(i32 %seed)
  store i32 %sum, ptr @sum
  ret void
}

define internal void @init() {
  call void @__cxx_global_var_init()
  call void @__cxx_global_var_init.1()
  ret void
}

define i32 @main() {
  %plain = load i32, ptr @plain
  call void @show(i32 %plain)
  %sum = load i32, ptr @sum
  call void @show(i32 %sum)
  ret i32 0
}

declare void @show(i32)
