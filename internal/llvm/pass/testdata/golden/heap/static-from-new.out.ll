; Static blocks that came from operator new get hooks for operator delete too.
; options: -static-heap
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@p = internal global ptr getelementptr (i8, ptr @globalopt.heap, i64 16)

define i32 @main() {
  %p = load ptr, ptr @p
  %p.value = load i32, ptr %p
  call void @show(i32 %p.value)
  %block = load ptr, ptr @p
  call void @_ZdlPv(ptr %block)
  ret i32 0
}

declare void @show(i32)
declare ptr @_Znwm(i64)

@globalopt.heap = internal global [32 x i8] c"\00\00\00\00\00\00\00\00\08\00\00\00\00\00\00\002\AF\00\00\00\00\00\00\00\00\00\00\00\00\00\00", section "globalopt_heap", align 16

declare ptr @malloc(i64)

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

@globalopt.next._ZdlPv = internal global ptr null
@globalopt.name._ZdlPv = private constant [7 x i8] c"_ZdlPv\00"

define weak void @_ZdlPv(ptr %p) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdlPv monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdlPv to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdlPv monotonic, align 8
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
  call void @free(ptr %p)
  ret void
}

@globalopt.next._ZdaPv = internal global ptr null
@globalopt.name._ZdaPv = private constant [7 x i8] c"_ZdaPv\00"

define weak void @_ZdaPv(ptr %p) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdaPv monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdaPv to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdaPv monotonic, align 8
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
  call void @_ZdlPv(ptr %p)
  ret void
}

@globalopt.next._ZdlPvSt11align_val_t = internal global ptr null
@globalopt.name._ZdlPvSt11align_val_t = private constant [22 x i8] c"_ZdlPvSt11align_val_t\00"

define weak void @_ZdlPvSt11align_val_t(ptr %p, i64 %a1) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdlPvSt11align_val_t monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdlPvSt11align_val_t to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdlPvSt11align_val_t monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p, i64 %a1)
  ret void
missing:
  call void @free(ptr %p)
  ret void
}

@globalopt.next._ZdaPvSt11align_val_t = internal global ptr null
@globalopt.name._ZdaPvSt11align_val_t = private constant [22 x i8] c"_ZdaPvSt11align_val_t\00"

define weak void @_ZdaPvSt11align_val_t(ptr %p, i64 %a1) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdaPvSt11align_val_t monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdaPvSt11align_val_t to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdaPvSt11align_val_t monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p, i64 %a1)
  ret void
missing:
  call void @_ZdlPvSt11align_val_t(ptr %p, i64 %a1)
  ret void
}

@globalopt.next._ZdlPvm = internal global ptr null
@globalopt.name._ZdlPvm = private constant [8 x i8] c"_ZdlPvm\00"

define weak void @_ZdlPvm(ptr %p, i64 %a1) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdlPvm monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdlPvm to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdlPvm monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p, i64 %a1)
  ret void
missing:
  call void @_ZdlPv(ptr %p)
  ret void
}

@globalopt.next._ZdlPvmSt11align_val_t = internal global ptr null
@globalopt.name._ZdlPvmSt11align_val_t = private constant [23 x i8] c"_ZdlPvmSt11align_val_t\00"

define weak void @_ZdlPvmSt11align_val_t(ptr %p, i64 %a1, i64 %a2) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdlPvmSt11align_val_t monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdlPvmSt11align_val_t to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdlPvmSt11align_val_t monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p, i64 %a1, i64 %a2)
  ret void
missing:
  call void @_ZdlPvSt11align_val_t(ptr %p, i64 %a2)
  ret void
}

@globalopt.next._ZdaPvm = internal global ptr null
@globalopt.name._ZdaPvm = private constant [8 x i8] c"_ZdaPvm\00"

define weak void @_ZdaPvm(ptr %p, i64 %a1) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdaPvm monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdaPvm to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdaPvm monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p, i64 %a1)
  ret void
missing:
  call void @_ZdaPv(ptr %p)
  ret void
}

@globalopt.next._ZdaPvmSt11align_val_t = internal global ptr null
@globalopt.name._ZdaPvmSt11align_val_t = private constant [23 x i8] c"_ZdaPvmSt11align_val_t\00"

define weak void @_ZdaPvmSt11align_val_t(ptr %p, i64 %a1, i64 %a2) nounwind {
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
  %known = load atomic ptr, ptr @globalopt.next._ZdaPvmSt11align_val_t monotonic, align 8
  %first = icmp eq ptr %known, null
  br i1 %first, label %search, label %choose
search:
  %name = bitcast ptr @globalopt.name._ZdaPvmSt11align_val_t to ptr
  %found = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)
  %absent = icmp eq ptr %found, null
  %answer = select i1 %absent, ptr inttoptr (i64 1 to ptr), ptr %found
  store atomic ptr %answer, ptr @globalopt.next._ZdaPvmSt11align_val_t monotonic, align 8
  br label %choose
choose:
  %target = phi ptr [ %known, %dynamic ], [ %answer, %search ]
  %lacking = icmp eq ptr %target, inttoptr (i64 1 to ptr)
  br i1 %lacking, label %missing, label %forward
forward:
  %callee = bitcast ptr %target to ptr
  call void %callee(ptr %p, i64 %a1, i64 %a2)
  ret void
missing:
  call void @_ZdaPvSt11align_val_t(ptr %p, i64 %a2)
  ret void
}

; @init: folded
