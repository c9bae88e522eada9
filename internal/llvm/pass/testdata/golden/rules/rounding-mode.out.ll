; After kept code has set the rounding mode, inexact arithmetic stays.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@third = internal global float 0.0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

declare float @llvm.experimental.constrained.fdiv.f32(float, float, metadata, metadata)

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %third = load i32, ptr @third
  call void @show(i32 %third)
  ret i32 0
}

declare void @show(i32)
declare i32 @fesetround(i32)


define internal void @globalopt.init() {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  %v2 = call i32 @fesetround(i32 1024) strictfp
  %v3 = call float @llvm.experimental.constrained.fdiv.f32(float 1.000000e+00, float 3.000000e+00, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store float %v3, ptr @third, align 4
  ret void
}

; @init: split (rounding-mode)
