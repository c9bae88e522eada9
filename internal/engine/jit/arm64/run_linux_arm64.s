//go:build !purego

#include "textflag.h"

TEXT ·Run(SB), NOSPLIT, $16-64
	MOVD address+0(FP), R0
	MOVD t2+8(FP), R2
	MOVD state+16(FP), R8
	MOVD regs+24(FP), R9
	MOVD frame+32(FP), R10
	MOVD memory+40(FP), R11
	MOVD fuel+48(FP), R12
	CALL (R0)
	MOVD R12, ret+56(FP)
	RET
