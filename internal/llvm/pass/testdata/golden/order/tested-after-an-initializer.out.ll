; The test goes before the first C++ initializer that needs it, so those before it are still early.
; options: -from-source
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@plain = dso_local externally_initialized global i32 1, !globalopt.shield !{}
@seed = dso_local externally_initialized global i32 0, !globalopt.shield !{}
@sum = dso_local externally_initialized global i32 0, !globalopt.shield !{}
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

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

define internal void @__cxx_global_var_init.1() {
  %seed = load i32, ptr @seed
  %sum = call i32 @slow(i32 %seed)
  store i32 %sum, ptr @sum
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


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  br label %b2
b1:
  store i32 44850, ptr @sum, align 4
  br label %b5
b2:
  %v5 = load i32, ptr @seed, align 4
  %v6 = icmp eq i32 %v5, 0
  br i1 %v6, label %b3, label %b4
b3:
  br label %b1
b4:
  call void @__cxx_global_var_init.1()
  br label %b5
b5:
  ret void
}

; @init: split (order)
