; A C++ variable's own initialization may be early. A store that its initializer makes elsewhere happens on
; time.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@plain = dso_local global i32 0
@noisy = dso_local global i32 0
@other = dso_local global i32 0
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
  %sum = call i32 @slow(i32 0)
  store i32 2, ptr @other
  store i32 %sum, ptr @noisy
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
  %noisy = load i32, ptr @noisy
  call void @show(i32 %noisy)
  %other = load i32, ptr @other
  call void @show(i32 %other)
  ret i32 0
}

declare void @show(i32)
