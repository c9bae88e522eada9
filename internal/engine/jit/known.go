package jit

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
)

// Within a straight run of ops, the code need not check again what it has checked, nor load again
// what it has just computed. The frame is still written at each op, so the code can stop anywhere.
// But it can start only where it takes nothing for granted; up to there the dispatch loop goes on.

// maxRun bounds how many ops the dispatch loop may have to run before the code can start again.
const maxRun = 32

// knowledge is what holds at the present point of the code, on every path to it.
type knowledge struct {
	plain    []regcode.Register // their tags are zero
	notTiny  []regcode.Register // they hold floats that no target flushes to zero, in the precision of their type
	kept     []keptCopy         // oldest first
	gateOpen bool               // the state's FloatGate is zero
}

// A keptCopy says that a processor register holds the bits of one of the frame's.
type keptCopy struct {
	of regcode.Register
	in asm.Reg
}

func (k *knowledge) isEmpty() bool {
	return len(k.plain)+len(k.notTiny)+len(k.kept) == 0 && !k.gateOpen
}

func (k *knowledge) clear() {
	*k = knowledge{plain: k.plain[:0], notTiny: k.notTiny[:0], kept: k.kept[:0]}
}

// forget drops all that is known of a register that is written.
func (k *knowledge) forget(r regcode.Register) {
	is := func(other regcode.Register) bool { return other == r }
	k.plain, k.notTiny = slices.DeleteFunc(k.plain, is), slices.DeleteFunc(k.notTiny, is)
	k.kept = slices.DeleteFunc(k.kept, func(c keptCopy) bool { return c.of == r })
}

// keep returns the processor register that is to hold a copy of r, giving up the oldest if none is free.
func (k *knowledge) keep(r regcode.Register) asm.Reg {
	in := asm.Kept0
	switch {
	case len(k.kept) == 2:
		in = k.kept[0].in
		k.kept = slices.Delete(k.kept, 0, 1)
	case len(k.kept) == 1 && k.kept[0].in == asm.Kept0:
		in = asm.Kept1
	}
	k.kept = append(k.kept, keptCopy{r, in})
	return in
}

// joins marks the ops that are reached other than from the op before.
func joins(fn *runstate.Function) []bool {
	joins := make([]bool, len(fn.Code))
	mark := func(pc int, distance int32) {
		if distance != regcode.OpSize {
			joins[pc+int(distance/regcode.OpSize)] = true
		}
	}
	for pc, o := range fn.Code {
		switch {
		case o.Code == regcode.Jump:
			mark(pc, o.T)
		case regcode.Branch <= o.Code && o.Code <= regcode.BranchClear:
			mark(pc, o.T)
			mark(pc, o.F)
		case o.Code == regcode.Switch:
			for _, target := range fn.Switches[o.T].Targets {
				joins[target] = true
			}
		}
	}
	return joins
}

// isReadSoon reports whether one of the next few ops reads r.
func (t *emitter) isReadSoon(r regcode.Register) bool {
	next := t.fn.Code[t.pc+1:]
	return slices.ContainsFunc(next[:min(len(next), 3)], func(o regcode.Op) bool {
		return o.A == r || o.B == r || o.Dst == r && (o.Code == regcode.Store || o.Code == regcode.StoreIndex)
	})
}
