; A call that may throw to a handler in a caller keeps the call that the handler guards, and the handler.
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@folded = internal global i32 0
@caught = internal global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]

define internal void @guarded() {
  call void @unknown()
  ret void
}

define internal void @init() personality ptr @__gxx_personality_v0 {
entry:
  store i32 1, ptr @folded
  invoke void @guarded() to label %done unwind label %catch
catch:
  %pad = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %pad, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  store i32 1, ptr @caught
  call void @__cxa_end_catch()
  br label %done
done:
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
