; A linked program in the form that TinyGo gives it.
target datalayout = "e-m:e-p:32:32-i64:64-n32:64-S128"
target triple = "wasm32--wasi"

@runtime.heapptr = internal global i32 0
@runtime.argc = internal global i32 0
@main.digits = global ptr null
@main.area = global i32 0
@main.args = global i32 0
@main.tag = global i32 0
@main.pair = internal global { i8, i8, i8 } zeroinitializer
@source = private constant [4 x i8] c"1234"

@"reflect/methods.Area() int" = linkonce_odr constant i8 0
@"reflect/methods.Name() string" = linkonce_odr constant i8 0
@"main.square$methodset" = linkonce_odr constant { i32, [1 x ptr], { ptr } } { i32 1, [1 x ptr] [ptr @"reflect/methods.Area() int"], { ptr } { ptr @"(main.square).Area$invoke" } }
@"reflect/types.type:named:main.square" = linkonce_odr constant { ptr, i8 } { ptr @"main.square$methodset", i8 34 }, align 4
@"reflect/types.type:basic:int" = linkonce_odr constant { i8 } { i8 2 }, align 4
@"reflect/types.typeid:basic:int" = external constant i8
@square = alias i8, getelementptr (i8, ptr @"reflect/types.type:named:main.square", i32 4)
@int = alias i8, ptr @"reflect/types.type:basic:int"

declare void @runtime.trackPointer(ptr, ptr, ptr)
declare i32 @runtime.sliceCopy(ptr, ptr, i32, i32, i32, ptr)
declare i1 @runtime.typeAssert(ptr, ptr, ptr)
declare void @runtime.printint32(i32, ptr)
declare i1 @"interface:{Area}.$typeassert"(ptr) "tinygo-methods"="reflect/methods.Area() int"
declare i1 @"interface:{Area,Name}.$typeassert"(ptr) "tinygo-methods"="reflect/methods.Area() int; reflect/methods.Name() string"
declare i32 @"interface:{Area}.Area$invoke"(ptr, ptr, ptr) "tinygo-invoke"="reflect/methods.Area() int"

; The entry point has set both variables by the time that it calls initAll.
define internal ptr @runtime.alloc(i32 %size, ptr %layout, ptr %context) {
  %address = atomicrmw add ptr @runtime.heapptr, i32 %size monotonic
  %p = inttoptr i32 %address to ptr
  ret ptr %p
}

define internal i32 @os.runtime_args(ptr %context) {
  %argc = load i32, ptr @runtime.argc
  ret i32 %argc
}

define internal i32 @"(main.square).Area$invoke"(ptr %receiver, ptr %context) {
  %side = ptrtoint ptr %receiver to i32
  %area = mul i32 %side, %side
  ret i32 %area
}

define void @runtime.initAll() {
  call void @runtime.printint32(i32 1, ptr undef)
  %argc = call i32 @os.runtime_args(ptr undef)
  store i32 %argc, ptr @main.args
  %digits = call ptr @runtime.alloc(i32 3, ptr inttoptr (i32 3 to ptr), ptr undef)
  call void @runtime.trackPointer(ptr %digits, ptr undef, ptr undef)
  call i32 @runtime.sliceCopy(ptr %digits, ptr @source, i32 3, i32 4, i32 1, ptr undef)
  store ptr %digits, ptr @main.digits
  %area = call i32 @area(ptr @square)
  store i32 %area, ptr @main.area
  %address = ptrtoint ptr getelementptr (i8, ptr @main.pair, i32 2) to i32
  %tag = and i32 %address, 3
  store i32 %tag, ptr @main.tag
  ret void
}

define i32 @area(ptr %type) {
  %area = call i32 @"interface:{Area}.Area$invoke"(ptr inttoptr (i32 7 to ptr), ptr %type, ptr undef)
  ret i32 %area
}

define [3 x i1] @assertions(ptr %type) {
  %int = call i1 @runtime.typeAssert(ptr %type, ptr @"reflect/types.typeid:basic:int", ptr undef)
  %shape = call i1 @"interface:{Area}.$typeassert"(ptr %type)
  %named = call i1 @"interface:{Area,Name}.$typeassert"(ptr %type)
  %a = insertvalue [3 x i1] undef, i1 %int, 0
  %b = insertvalue [3 x i1] %a, i1 %shape, 1
  %c = insertvalue [3 x i1] %b, i1 %named, 2
  ret [3 x i1] %c
}
