target datalayout = "E-m:e-i64:64-n32:64"
%node = type { %node*, i32 (i8*, ...)* }
%word = type i32
@pair = global %node { %node* @pair, i32 (i8*, ...)* @printf }
@field = global i8* bitcast (i32 (i8*, ...)** getelementptr inbounds (%node, %node* @pair, i32 0, i32 1) to i8*)
@weak = extern_weak global %word
@choice = global i32 select (i1 icmp eq (i32* @weak, i32* null), i32 1, i32 udiv (i32 ptrtoint (i32* @weak to i32), i32 3))
@table = global [16 x float] [float 0.0, float 1.0, float 2.0, float 3.0, float 4.0, float 5.0, float 6.0, float 7.0, float 8.0, float 9.0, float 1.0e1, float 0.5, float 0x36A0000000000000, float -0.0, float 0x7FF0000000000000, float 0xFFF8000000000000]
@same = alias %node, %node* @pair
declare i32 @printf(i8* nocapture, ...) argmemonly
define %node* @walk() {
  %next = getelementptr %node, %node* @pair, i64 0, i32 0
  %node = load %node*, %node** %next
  call void bitcast (i32 (i8*, ...)* @printf to void (%node*)*)(%node* @pair)
  ret %node* %node
}
!named = !{!0}
!0 = !{%node* @pair}
