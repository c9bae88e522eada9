; After kept code has set the rounding mode, inexact arithmetic stays.
; options: -runs-first
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@third = internal global float 0.0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @init() strictfp {
  store i32 1, ptr @folded
  call i32 @fesetround(i32 1024) strictfp
  %third = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  store float %third, ptr @third
  ret void
}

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
