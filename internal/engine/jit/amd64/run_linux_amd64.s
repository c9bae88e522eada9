//go:build !purego

#include "textflag.h"

TEXT ·Run(SB), NOSPLIT, $8-64
	MOVQ address+0(FP), AX
	MOVQ t2+8(FP), DX
	MOVQ state+16(FP), DI
	MOVQ regs+24(FP), BX
	MOVQ frame+32(FP), R12
	MOVQ fuel+40(FP), SI
	CALL AX
	MOVQ SI, fuelLeft+48(FP)
	MOVQ R12, topFrame+56(FP)
	RET
