//go:build !purego

#include "textflag.h"

TEXT ·Run(SB), NOSPLIT, $8-56
	MOVQ address+0(FP), AX
	MOVQ rdi+8(FP), DI
	MOVQ rbx+16(FP), BX
	MOVQ r12+24(FP), R12
	MOVQ r13+32(FP), R13
	MOVQ rsi+40(FP), SI
	CALL AX
	MOVQ SI, ret+48(FP)
	RET
