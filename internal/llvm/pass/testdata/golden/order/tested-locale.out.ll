; Another file may have set the locale, so run time tests that it is "C".
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@sum = internal global i32 0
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

define internal void @init() {
  %upper = call i32 @toupper(i32 228)
  %sum = call i32 @slow(i32 %upper)
  store i32 %sum, ptr @sum
  ret void
}

define i32 @main() {
  %sum = load i32, ptr @sum
  call void @show(i32 %sum)
  ret i32 0
}

declare void @show(i32)
declare i32 @toupper(i32)


declare ptr @setlocale(i32, ptr)

declare ptr @uselocale(ptr)

define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  br label %b2
b1:
  store i16 -20458, ptr @sum, align 2
  br label %b7
b2:
  %v5 = call ptr @setlocale(i32 6, ptr null)
  %v6 = getelementptr i8, ptr %v5, i32 0
  %v7 = load i8, ptr %v6, align 1
  %v8 = icmp eq i8 %v7, 67
  br i1 %v8, label %b3, label %b6
b3:
  %v10 = getelementptr i8, ptr %v5, i32 1
  %v11 = load i8, ptr %v10, align 1
  %v12 = icmp eq i8 %v11, 0
  br i1 %v12, label %b4, label %b6
b4:
  %v14 = call ptr @uselocale(ptr null)
  %v15 = ptrtoint ptr %v14 to i64
  %v16 = icmp eq i64 %v15, -1
  br i1 %v16, label %b5, label %b6
b5:
  br label %b1
b6:
  call void @init()
  br label %b7
b7:
  ret void
}

; @init: split (order)
