package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/internal/ir"
)

// A float that is stored and loaded again arrives ten cycles late, where an integer loses about one.
// So the busiest float operands have mirrors: processor registers that, between ops, hold the same
// 64 bits as the frame's. Every write to a register updates its mirror, and every way into a
// function's code loads them all.

// chooseMirrors prefers the operands in the deepest loops.
func (t *translator) chooseMirrors() {
	weights := map[register]int{}
	for pc, depth := range t.loopDepths() {
		for _, r := range t.floatOperands(&t.fn.code[pc]) {
			if _, isConstant := t.constant(r); !isConstant {
				weights[r] += 1 << (2 * min(depth, 8))
			}
		}
	}
	t.mirrored = slices.SortedFunc(maps.Keys(weights), func(a, b register) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
	t.mirrored = t.mirrored[:min(len(t.mirrored), int(amd64.LastFloat))]
}

// loopDepths counts, for each op, the backward jumps over it.
func (t *translator) loopDepths() []int {
	depths := make([]int, len(t.fn.code)+1)
	for pc, o := range t.fn.code {
		if o.code < opJump || o.code > opBranchClear {
			continue
		}
		if distance := min(o.t, o.f); distance < 0 {
			depths[pc+int(distance/opSize)]++
			depths[pc+1]--
		}
	}
	for pc := range t.fn.code {
		depths[pc+1] += depths[pc]
	}
	return depths[:len(t.fn.code)]
}

func (t *translator) floatOperands(o *op) (operands []register) {
	switch {
	case o.code == opIntTo64, o.code == opIntTo32:
	case opAdd64 <= o.code && o.code <= op64To32:
		operands = append(operands, o.a, o.b)
	case o.code == opShortcut && t.fn.sites[o.t].types[0].Kind == ir.FloatKind:
		for _, slot := range t.fn.sites[o.t].args {
			operands = append(operands, registerAt(slot))
		}
	}
	return operands
}

// floatAt returns a register's mirror, or else its bits in the frame.
func (t *translator) floatAt(r register) amd64.Operand {
	if i := slices.Index(t.mirrored, r); i >= 0 {
		return amd64.X + 1 + amd64.FloatReg(i)
	}
	return bitsAt(r)
}

// mirror gives r's mirror, if it has one, the bits that were written to r.
func (t *translator) mirror(r register, bits amd64.Operand) {
	if mirror, ok := t.floatAt(r).(amd64.FloatReg); ok {
		t.MoveFloat(mirror, bits)
	}
}

func (t *translator) loadMirrors() {
	for _, r := range t.mirrored {
		t.mirror(r, bitsAt(r))
	}
}
