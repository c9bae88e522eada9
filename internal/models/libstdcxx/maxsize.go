package libstdcxx

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/mangled"
	"github.com/globalopt/globalopt/memory"
)

// maxSize is string::max_size, which newer releases have doubled. It folds where the caller cannot
// tell them apart, as in the usual check that a length is in range.
func maxSize(a *mangled.Args, s *cxxstring.String) {
	largestObject := uint64(1)<<(8*a.PointerSize()-1) - 1
	least := (largestObject/s.Unit - 1) / 2
	if length, ok := onlyComparedWith(a.Call); !ok || length >= least {
		refuseByRelease(a.Call, "as a number")
	}
	a.ReturnUint(least)
}

// onlyComparedWith returns the number that the next instruction compares a call's result with, if
// nothing else uses the result.
func onlyComparedWith(c *engine.Call) (uint64, bool) {
	if c.Inst == nil || c.Inst.Op != ir.OpCall || c.Machine.Top().Inst() != c.Inst {
		return 0, false
	}
	frame, compare := c.Machine.Top(), c.Inst.Block.Insts[cfg.Position(c.Inst)+1]
	side := slices.Index(compare.Args, ir.Value(c.Inst))
	if compare.Op != ir.OpICmp || side < 0 || compare.Args[1-side] == c.Inst || len(frame.Graph().Users(c.Inst)) > 1 {
		return 0, false
	}
	other := frame.Operand(compare, 1-side)[0]
	return other.Bits, other.Kind() == memory.Plain
}
