//go:build !purego

#include "textflag.h"

TEXT ·Run(SB), NOSPLIT, $8-64
	MOVQ address+0(FP), AX
	MOVQ t2+8(FP), DX
	MOVQ state+16(FP), DI
	MOVQ regs+24(FP), BX
	MOVQ frame+32(FP), R12
	MOVQ memory+40(FP), R13
	MOVQ fuel+48(FP), SI
	CALL AX
	MOVQ SI, ret+56(FP)
	RET
