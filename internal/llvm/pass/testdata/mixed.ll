; A little of everything that the partial evaluator handles, for the fuzzer to start from.
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
$once = comdat any
%node = type { i32, ptr }
@table = internal global [8 x i32] zeroinitializer
@head = global ptr null
@pair = internal global { i16, double } zeroinitializer
@text = internal global [8 x i8] c"abc\00\00\00\00\00"
@device = external global i32
@once = linkonce_odr global i32 0, comdat
@_ZGV4once = linkonce_odr global i64 0, comdat($once)
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @keyed, ptr @once }, { i32, ptr, ptr } { i32 2, ptr @fill, ptr null }, { i32, ptr, ptr } { i32 3, ptr @risky, ptr null }]
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @puts(ptr)
declare i32 @atexit(ptr)
declare void @opaque(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i32 @__gxx_personality_v0(...)
define internal void @keyed() {
  store i8 1, ptr @_ZGV4once
  store i32 6, ptr @once
  ret void
}
define internal void @release() {
  %n = load ptr, ptr @head
  call void @free(ptr %n)
  ret void
}
define internal i32 @choose(i32 %x, ptr %p) {
entry:
  %v = alloca i32
  store i32 4, ptr %v
  switch i32 %x, label %end [ i32 1, label %one
                              i32 2, label %end ]
one:
  %w = load i32, ptr %p
  store i32 %w, ptr %v
  br label %end
end:
  %r = load i32, ptr %v
  ret i32 %r
}
define internal void @fill() {
entry:
  %buffer = alloca [8 x i8]
  %d = load volatile i32, ptr @device
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr [8 x i32], ptr @table, i32 0, i32 %i
  %square = mul nsw i32 %i, %i
  store i32 %square, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %rest
rest:
  %n = call ptr @malloc(i64 16)
  %c = call i32 @choose(i32 %d, ptr @table)
  store i32 %c, ptr %n
  %link = getelementptr %node, ptr %n, i32 0, i32 1
  store ptr @text, ptr %link
  store ptr %n, ptr @head
  call void @llvm.memcpy.p0.p0.i64(ptr %buffer, ptr @text, i64 8, i1 false)
  call i32 @puts(ptr %buffer)
  %lanes = insertelement <2 x i32> <i32 1, i32 2>, i32 %c, i32 1
  %sums = add <2 x i32> %lanes, %lanes
  store <2 x i32> %sums, ptr @table
  %old = atomicrmw add ptr @table, i32 1 seq_cst
  %f = sitofp i32 %old to double
  %both = insertvalue { i16, double } { i16 3, double 0.0 }, double %f, 1
  store { i16, double } %both, ptr @pair
  call i32 @atexit(ptr @release)
  ret void
}
define internal void @risky() personality ptr @__gxx_personality_v0 {
entry:
  store i8 65, ptr @text
  invoke void @opaque(ptr @pair) to label %end unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %end
end:
  %k = phi i32 [ 1, %entry ], [ 2, %pad ]
  store i32 %k, ptr getelementptr ([8 x i32], ptr @table, i32 0, i32 7)
  store i32 9, ptr getelementptr ([8 x i32], ptr @table, i32 0, i32 6)
  ret void
}
