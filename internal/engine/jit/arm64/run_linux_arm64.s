//go:build !purego

#include "textflag.h"

TEXT ·Run(SB), NOSPLIT, $16-64
	MOVD address+0(FP), R0
	MOVD t2+8(FP), R2
	MOVD state+16(FP), R10
	MOVD regs+24(FP), R11
	MOVD frame+32(FP), R12
	MOVD fuel+40(FP), R13
	CALL (R0)
	MOVD R13, fuelLeft+48(FP)
	MOVD R12, topFrame+56(FP)
	RET
