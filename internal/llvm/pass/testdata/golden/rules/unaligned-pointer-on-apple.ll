; Apple's linker rejects a pointer that is not aligned, so there it is stored at run time.
target datalayout = "e-m:o-i64:64-n32:64-S128"
target triple = "arm64-apple-macosx14.0.0"

@target = internal global i32 0
@packed = internal global <{ i8, ptr }> zeroinitializer, align 1
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() {
  store i32 1, ptr @target
  store ptr @target, ptr getelementptr (i8, ptr @packed, i64 1), align 1
  ret void
}
