; A program that never exits needs no exit handlers.
; options: -no-exit
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@n = internal global i32 1

declare void @unknown()
declare i32 @atexit(ptr)

; @init: folded
