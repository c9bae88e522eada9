; A call that may throw to a handler in a caller keeps the call that the handler guards, and the handler.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 1
@caught = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @globalopt.init, ptr null }]

define internal void @guarded() {
  call void @unknown()
  ret void
}

define i32 @main() {
  %folded = load i32, ptr @folded
  call void @show(i32 %folded)
  %caught = load i32, ptr @caught
  call void @show(i32 %caught)
  ret i32 0
}

declare void @show(i32)
declare void @unknown()
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()


define internal void @globalopt.init() personality ptr @__gxx_personality_v0 {
b0:
  %v0 = alloca i8
  store volatile i8 0, ptr %v0
  br label %b1
b1:
  invoke void @guarded() to label %b3 unwind label %b2
b2:
  %v4 = landingpad { ptr, i32 } catch ptr null
  %v5 = extractvalue { ptr, i32 } %v4, 0
  %v6 = call ptr @__cxa_begin_catch(ptr %v5)
  store i32 1, ptr @caught
  call void @__cxa_end_catch()
  br label %b3
b3:
  ret void
}

; @init: split (external-call)
