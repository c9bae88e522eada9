; In firmware the hooks are those of the linker's --wrap.
; options: -static-heap -runs-first
target datalayout = "e-m:e-p:32:32-i64:64-n32-S64"
target triple = "thumbv7m-none-eabi"

@p = internal global ptr getelementptr (i8, ptr @globalopt.heap, i32 8)

define void @release() {
  %block = load ptr, ptr @p
  call void @__wrap_free(ptr %block)
  ret void
}

declare ptr @malloc(i32)

declare void @free(ptr)

@globalopt.heap = internal global [16 x i8] c"\00\00\00\00\04\00\00\00\01\00\00\00\00\00\00\00", align 8
@globalopt.bounds = private unnamed_addr constant [2 x ptr] [ptr @globalopt.heap, ptr getelementptr (i8, ptr @globalopt.heap, i32 16)], align 4

declare ptr @memcpy(ptr, ptr, i32)

declare void @__real_free(ptr)

declare ptr @__real_realloc(ptr, i32)

define void @__wrap_free(ptr %p) nounwind {
entry:
  %begin = load i32, ptr @globalopt.bounds
  %end = load i32, ptr getelementptr (i8, ptr @globalopt.bounds, i32 4)
  %address = ptrtoint ptr %p to i32
  %offset = sub i32 %address, %begin
  %length = sub i32 %end, %begin
  %inside = icmp ult i32 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  ret void
dynamic:
  call void @__real_free(ptr %p)
  ret void
}

define ptr @__wrap_realloc(ptr %p, i32 %a1) nounwind {
entry:
  %begin = load i32, ptr @globalopt.bounds
  %end = load i32, ptr getelementptr (i8, ptr @globalopt.bounds, i32 4)
  %address = ptrtoint ptr %p to i32
  %offset = sub i32 %address, %begin
  %length = sub i32 %end, %begin
  %inside = icmp ult i32 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  %header = getelementptr i8, ptr %p, i32 -4
  %cell = bitcast ptr %header to ptr
  %old = load i32, ptr %cell
  %empty = icmp eq i32 %a1, 0
  %release = and i1 %empty, false
  br i1 %release, label %none, label %allocate
allocate:
  %new = call ptr @malloc(i32 %a1)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %none, label %copy
copy:
  %grows = icmp ult i32 %old, %a1
  %count = select i1 %grows, i32 %old, i32 %a1
  call ptr @memcpy(ptr %new, ptr %p, i32 %count)
  ret ptr %new
none:
  ret ptr null
dynamic:
  %result = call ptr @__real_realloc(ptr %p, i32 %a1)
  ret ptr %result
}

; @init: folded
