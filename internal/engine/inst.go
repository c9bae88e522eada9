package engine

import (
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/ir"
)

// Intrinsic returns what follows "llvm." in the name of the function that in calls, if it is an intrinsic.
func Intrinsic(in *ir.Inst) (string, bool) { return regcode.Intrinsic(in) }

// IsHint reports whether in is a call that only informs the optimizer.
func IsHint(in *ir.Inst) bool { return regcode.IsHint(in) }

// IsAtomic reports whether in is an atomic access.
func IsAtomic(in *ir.Inst) bool { return regcode.IsAtomic(in) }

// AddressOperand returns the index of the address among the operands of a memory access.
func AddressOperand(in *ir.Inst) int {
	if in.Op == ir.OpStore {
		return 1
	}
	return 0
}
