source_filename = "opaque.c"
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
module asm "# one"
module asm "# two"
%pair = type { i32, %"inner type" }
%"inner type" = type <{ i8, ptr }>
%0 = type opaque
$group = comdat any
@0 = private unnamed_addr constant [5 x i8] c"a\22\\\FF\00"
@"a \22b\22\FF" = linkonce_odr global i16 -2, section ".data.odd", comdat($group), align 2
@pair = global %pair { i32 1, %"inner type" <{ i8 2, ptr @0 }> }
@tls = external thread_local(initialexec) global %0
@far = addrspace(3) global i1 true, no_sanitize_address
@near = global ptr addrspacecast (ptr addrspace(3) @far to ptr)
@floats = global { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128 } { half 1.5, bfloat 0xR3F80, float 0x7FF4000020000000, double -1.0e+300, x86_fp80 0xK4000C000000000000001, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM40000000000000003C00000000000000 }
@wide = global [2 x i130] [i130 -1, i130 u0x1FFFFFFFFFFFFFFFFF]
@table = global [16 x i16] [i16 0, i16 1, i16 2, i16 3, i16 4, i16 5, i16 6, i16 7, i16 8, i16 9, i16 10, i16 11, i16 12, i16 13, i16 14, i16 -15]
@mixed = global [16 x i8] [i8 0, i8 1, i8 2, i8 3, i8 4, i8 5, i8 6, i8 7, i8 8, i8 9, i8 10, i8 11, i8 12, i8 13, i8 undef, i8 poison]
@lanes = global <4 x i32> splat (i32 7)
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @pure to i64), i64 ptrtoint (ptr @relative to i64)) to i32)
@vptr = global ptr getelementptr inbounds inrange(-4, 4) (%pair, ptr @pair, i32 0, i32 1)
@labels = constant [1 x ptr] [ptr blockaddress(@jumps, %"the end")]
@empty = global { {}, [0 x i8] } zeroinitializer
@second = alias i8, getelementptr (i8, ptr @pair, i64 4)
@chosen = ifunc void (), ptr @resolve
declare noundef i32 @pure(ptr byval(%pair) align 8, i8 signext range(i8 0, 9), ...) #0
declare i32 @personality(...)
declare void @llvm.assume(i1)
define internal ptr @resolve() { ret ptr no_cfi @personality }
define void @jumps(ptr %to) {
  indirectbr ptr %to, [label %"the end"]
"the end":
  callbr void asm sideeffect "", "!i"() to label %1 [label %2]
  ret void
  unreachable
}
define i32 @arithmetic(i32, <2 x float> %v0, ptr %p) {
  %2 = add nuw nsw i32 %0, 1
  ashr exact i32 %2, 1
  %c = icmp samesign ult i32 %3, 7
  %f = fcmp fast uno <2 x float> %v0, zeroinitializer
  %s = select <2 x i1> %f, <2 x float> %v0, <2 x float> <float 1.0, float poison>
  %n = fneg nnan <2 x float> %s
  %w = shufflevector <2 x float> %n, <2 x float> poison, <3 x i32> <i32 1, i32 poison, i32 0>
  %e = extractelement <3 x float> %w, i8 2
  %a = insertvalue { i8, [2 x float] } undef, float %e, 1, 1
  %z = freeze { i8, [2 x float] } %a
  %slot = alloca i64, i32 %0, align 16
  %old = atomicrmw volatile umax ptr %slot, i32 1 syncscope("singlethread") acq_rel, align 4
  %both = cmpxchg weak ptr %p, i32 %old, i32 2 seq_cst monotonic
  %got = extractvalue { i32, i1 } %both, 0
  fence release
  store atomic i32 %got, ptr %p unordered, align 4
  %many = getelementptr inbounds nuw %pair, ptr %p, <2 x i64> <i64 0, i64 1>, i32 1, i32 0
  %next = va_arg ptr %p, double
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8) ]
  %r = tail call i32 asm "mov $1, $0", "=r,r"(i32 %got) nounwind
  switch i32 %r, label %loop [ i32 1, label %done i32 -1, label %done ]
loop:
  %i = phi i32 [ 0, %1 ], [ %j, %loop ]
  %j = sub i32 %i, 1
  br i1 %c, label %loop, label %done, !hint !0
done:
  ret i32 %2
}
define void @unwinds() personality ptr @personality {
  %r = invoke i32 (ptr, i8, ...) @pure(ptr byval(%pair) align 8 @pair, i8 signext 1, double 2.0)
          to label %ok unwind label %pad
ok:
  ret void
pad:
  %l = landingpad { ptr, i32 }
          cleanup
          catch ptr null
          filter [1 x ptr] [ptr @pair]
  resume { ptr, i32 } %l
}
attributes #0 = { nounwind memory(argmem: read) "key"="value" alignstack=8 }
!0 = !{!"}", i32 1}
