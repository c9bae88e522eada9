target triple = "x86_64-pc-windows-msvc"
declare i32 @__CxxFrameHandler3(...)
declare void @work()
define void @f() personality ptr @__CxxFrameHandler3 {
  invoke void @work() to label %done unwind label %dispatch
dispatch:
  %s = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %c = catchpad within %s [ptr null, i32 64, ptr null]
  call void @work() [ "funclet"(token %c) ]
  catchret from %c to label %done
cleanup:
  %p = cleanuppad within none []
  cleanupret from %p unwind to caller
done:
  ret void
}
