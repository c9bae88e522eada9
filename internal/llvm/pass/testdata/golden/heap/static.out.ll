; With a static heap every block becomes data, and hooks make it safe to free or resize.
; options: -static-heap
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr getelementptr (i8, ptr @globalopt.heap, i64 16)

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %block = load ptr, ptr @p
  %larger = call ptr @globalopt.realloc(ptr %block, i64 64)
  %moved = load i32, ptr %larger
  call void @show(i32 %moved)
  call void @globalopt.free(ptr %larger)
  ret i32 0
}

declare void @show(i32)
declare ptr @malloc(i64)

@globalopt.heap = internal global [32 x i8] c"\00\00\00\00\00\00\00\00\08\00\00\00\00\00\00\002\AF\00\00\00\00\00\00\00\00\00\00\00\00\00\00", section "globalopt_heap", align 16

declare ptr @memcpy(ptr, ptr, i64)

declare extern_weak void @__real_free(ptr)

declare extern_weak ptr @__real_realloc(ptr, i64)

declare ptr @dlsym(ptr, ptr)

@__start_globalopt_heap = extern_weak hidden global i8
@__stop_globalopt_heap = extern_weak hidden global i8

define weak void @__wrap_free(ptr %p) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  ret void
dynamic:
  call void @__real_free(ptr %p)
  ret void
}

define internal void @globalopt.free(ptr %p) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  ret void
dynamic:
  call void @free(ptr %p)
  ret void
}

define weak ptr @__wrap_realloc(ptr %p, i64 %a1) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  %header = getelementptr i8, ptr %p, i64 -8
  %cell = bitcast ptr %header to ptr
  %old = load i64, ptr %cell
  %empty = icmp eq i64 %a1, 0
  %release = and i1 %empty, true
  br i1 %release, label %none, label %allocate
allocate:
  %new = call ptr @malloc(i64 %a1)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %none, label %copy
copy:
  %grows = icmp ult i64 %old, %a1
  %count = select i1 %grows, i64 %old, i64 %a1
  call ptr @memcpy(ptr %new, ptr %p, i64 %count)
  ret ptr %new
none:
  ret ptr null
dynamic:
  %result = call ptr @__real_realloc(ptr %p, i64 %a1)
  ret ptr %result
}

define internal ptr @globalopt.realloc(ptr %p, i64 %a1) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  %header = getelementptr i8, ptr %p, i64 -8
  %cell = bitcast ptr %header to ptr
  %old = load i64, ptr %cell
  %empty = icmp eq i64 %a1, 0
  %release = and i1 %empty, true
  br i1 %release, label %none, label %allocate
allocate:
  %new = call ptr @malloc(i64 %a1)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %none, label %copy
copy:
  %grows = icmp ult i64 %old, %a1
  %count = select i1 %grows, i64 %old, i64 %a1
  call ptr @memcpy(ptr %new, ptr %p, i64 %count)
  ret ptr %new
none:
  ret ptr null
dynamic:
  %result = call ptr @realloc(ptr %p, i64 %a1)
  ret ptr %result
}

@globalopt.next.free = internal global ptr null
@globalopt.name.free = private constant [5 x i8] c"free\00"

define weak void @free(ptr %p) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  ret void
dynamic:
  %known = load atomic ptr, ptr @globalopt.next.free monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  store atomic ptr inttoptr (i64 1 to ptr), ptr @globalopt.next.free monotonic, align 8
  %name = bitcast ptr @globalopt.name.free to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next.free monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p)
  ret void
missing:
  ret void
}

@globalopt.next.realloc = internal global ptr null
@globalopt.name.realloc = private constant [8 x i8] c"realloc\00"

define weak ptr @realloc(ptr %p, i64 %a1) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  %header = getelementptr i8, ptr %p, i64 -8
  %cell = bitcast ptr %header to ptr
  %old = load i64, ptr %cell
  %empty = icmp eq i64 %a1, 0
  %release = and i1 %empty, true
  br i1 %release, label %none, label %allocate
allocate:
  %new = call ptr @malloc(i64 %a1)
  %failed = icmp eq ptr %new, null
  br i1 %failed, label %none, label %copy
copy:
  %grows = icmp ult i64 %old, %a1
  %count = select i1 %grows, i64 %old, i64 %a1
  call ptr @memcpy(ptr %new, ptr %p, i64 %count)
  ret ptr %new
none:
  ret ptr null
dynamic:
  %known = load atomic ptr, ptr @globalopt.next.realloc monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name.realloc to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next.realloc monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  %result = call ptr %callee(ptr %p, i64 %a1)
  ret ptr %result
missing:
  ret ptr null
}

@globalopt.next.malloc_usable_size = internal global ptr null
@globalopt.name.malloc_usable_size = private constant [19 x i8] c"malloc_usable_size\00"

define weak i64 @malloc_usable_size(ptr %p) nounwind {
entry:
  %begin = ptrtoint ptr @__start_globalopt_heap to i64
  %end = ptrtoint ptr @__stop_globalopt_heap to i64
  %address = ptrtoint ptr %p to i64
  %offset = sub i64 %address, %begin
  %length = sub i64 %end, %begin
  %inside = icmp ult i64 %offset, %length
  br i1 %inside, label %static, label %dynamic
static:
  %header = getelementptr i8, ptr %p, i64 -8
  %cell = bitcast ptr %header to ptr
  %old = load i64, ptr %cell
  ret i64 %old
dynamic:
  %known = load atomic ptr, ptr @globalopt.next.malloc_usable_size monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name.malloc_usable_size to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next.malloc_usable_size monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  %result = call i64 %callee(ptr %p)
  ret i64 %result
missing:
  ret i64 0
}

; @init: folded
