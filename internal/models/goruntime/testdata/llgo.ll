; A package in the form that llgo gives it. "rt." stands for the runtime's import path.
%String = type { ptr, i64 }
%Slice = type { ptr, i64, i64 }

@"demo.init$guard" = global i1 false
@demo.greeting = global %String zeroinitializer
@demo.record = global ptr null
@demo.counts = global ptr null
@hello = private constant [7 x i8] c"h\C3\A9\FFlo "
@world = private constant [5 x i8] c"world"
@mapType = weak_odr constant { ptr } { ptr @__llgo_stub.hash }

define linkonce i64 @__llgo_stub.hash(ptr %context, ptr %key) {
  ret i64 0
}

declare ptr @"rt.AllocZ"(i64)
declare void @"rt.AssertIndexRange"(i1)
declare %Slice @"rt.MakeSlice"(i64, i64, i64)
declare %Slice @"rt.NewSlice3"(ptr, i64, i64, i64, i64, i64)
declare %Slice @"rt.SliceAppend"(%Slice, ptr, i64, i64)
declare i64 @"rt.SliceCopy"(%Slice, ptr, i64, i64)
declare %String @"rt.StringCat"(%String, %String)
declare %String @"rt.StringSlice"(%String, i64, i64)
declare i1 @"rt.StringEqual"(%String, %String)
declare i1 @"rt.StringLess"(%String, %String)
declare %Slice @"rt.StringToBytes"(%String)
declare %Slice @"rt.StringToRunes"(%String)
declare %String @"rt.StringFromBytes"(%Slice)
declare %String @"rt.StringFromRunes"(%Slice)
declare %String @"rt.StringFromRune"(i32)
declare ptr @"rt.NewStringIter"(%String)
declare { i1, i64, i32 } @"rt.StringIterNext"(ptr)
declare ptr @"rt.MakeMap"(ptr, i64)
declare void @fmt.init()

define void @demo.init() {
  %done = load i1, ptr @"demo.init$guard"
  br i1 %done, label %end, label %start
start:
  store i1 true, ptr @"demo.init$guard"
  call void @fmt.init()
  %map = call ptr @"rt.MakeMap"(ptr @mapType, i64 0)
  store ptr %map, ptr @demo.counts
  %text = call %String @"rt.StringCat"(%String { ptr @world, i64 5 }, %String { ptr @world, i64 2 })
  store %String %text, ptr @demo.greeting
  %record = call ptr @"rt.AllocZ"(i64 16)
  %field = getelementptr { i8, i64 }, ptr %record, i32 0, i32 1
  store i64 65, ptr %field
  store ptr %record, ptr @demo.record
  br label %end
end:
  ret void
}

define internal i64 @capacityAfterAppend(i64 %length, i64 %capacity, i64 %added) {
  %s = call %Slice @"rt.MakeSlice"(i64 %length, i64 %capacity, i64 1)
  %more = call ptr @"rt.AllocZ"(i64 %added)
  %t = call %Slice @"rt.SliceAppend"(%Slice %s, ptr %more, i64 %added, i64 1)
  %result = extractvalue %Slice %t, 2
  ret i64 %result
}

define internal %Slice @reslice(i64 %low, i64 %high, i64 %limit) {
  %s = call %Slice @"rt.NewSlice3"(ptr @world, i64 1, i64 5, i64 %low, i64 %high, i64 %limit)
  ret %Slice %s
}

define internal %String @substring(i64 %low, i64 %high) {
  %s = call %String @"rt.StringSlice"(%String { ptr @world, i64 5 }, i64 %low, i64 %high)
  ret %String %s
}

define internal %String @edited() {
  %bytes = call %Slice @"rt.StringToBytes"(%String { ptr @world, i64 5 })
  call i64 @"rt.SliceCopy"(%Slice %bytes, ptr @hello, i64 1, i64 1)
  %longer = call %Slice @"rt.SliceAppend"(%Slice %bytes, ptr @world, i64 2, i64 1)
  %s = call %String @"rt.StringFromBytes"(%Slice %longer)
  ret %String %s
}

define internal %String @throughRunes() {
  %runes = call %Slice @"rt.StringToRunes"(%String { ptr @hello, i64 7 })
  %s = call %String @"rt.StringFromRunes"(%Slice %runes)
  %last = call %String @"rt.StringFromRune"(i32 19990)
  %t = call %String @"rt.StringCat"(%String %s, %String %last)
  ret %String %t
}

define internal { i1, i64, i32 } @runeNumber(i64 %n) {
entry:
  %iterator = call ptr @"rt.NewStringIter"(%String { ptr @hello, i64 7 })
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %j, %loop ]
  %next = call { i1, i64, i32 } @"rt.StringIterNext"(ptr %iterator)
  %j = add i64 %i, 1
  %again = icmp ult i64 %i, %n
  br i1 %again, label %loop, label %end
end:
  ret { i1, i64, i32 } %next
}

define internal [2 x i1] @compare(i64 %a, i64 %b) {
  %x = call %String @substring(i64 0, i64 %a)
  %y = call %String @substring(i64 0, i64 %b)
  %equal = call i1 @"rt.StringEqual"(%String %x, %String %y)
  %less = call i1 @"rt.StringLess"(%String %x, %String %y)
  %first = insertvalue [2 x i1] undef, i1 %equal, 0
  %both = insertvalue [2 x i1] %first, i1 %less, 1
  ret [2 x i1] %both
}

define internal void @index(i1 %outside) {
  call void @"rt.AssertIndexRange"(i1 %outside)
  ret void
}
