//go:build !purego

#include "textflag.h"

TEXT ·Run(SB), NOSPLIT, $8-64
	MOVQ address+0(FP), AX
	MOVQ rdx+8(FP), DX
	MOVQ rdi+16(FP), DI
	MOVQ rbx+24(FP), BX
	MOVQ r12+32(FP), R12
	MOVQ r13+40(FP), R13
	MOVQ rsi+48(FP), SI
	CALL AX
	MOVQ SI, ret+56(FP)
	RET
