package jit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/ir"
)

// A float that is stored and loaded again arrives ten cycles late, where an integer loses about one.
// So the busiest float operands have mirrors: processor registers that, between ops, hold the same
// 64 bits as the frame's. Every write to a register updates its mirror, and every way into a
// function's code loads them all.

// chooseMirrors prefers the operands in the deepest loops.
func (t *translator) chooseMirrors() {
	weights := map[regcode.Register]int{}
	for pc, depth := range t.loopDepths() {
		for _, r := range t.floatOperands(&t.fn.Code[pc]) {
			if _, isConstant := t.constant(r); !isConstant {
				weights[r] += 1 << (2 * min(depth, 8))
			}
		}
	}
	t.mirrored = slices.SortedFunc(maps.Keys(weights), func(a, b regcode.Register) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a, b))
	})
	t.mirrored = t.mirrored[:min(len(t.mirrored), int(asm.LastFloat))]
}

// loopDepths counts, for each op, the backward jumps over it.
func (t *translator) loopDepths() []int {
	depths := make([]int, len(t.fn.Code)+1)
	for pc, o := range t.fn.Code {
		if o.Code < regcode.Jump || o.Code > regcode.BranchClear {
			continue
		}
		if distance := min(o.T, o.F); distance < 0 {
			depths[pc+int(distance/regcode.OpSize)]++
			depths[pc+1]--
		}
	}
	for pc := range t.fn.Code {
		depths[pc+1] += depths[pc]
	}
	return depths[:len(t.fn.Code)]
}

func (t *translator) floatOperands(o *regcode.Op) (operands []regcode.Register) {
	switch {
	case o.Code == regcode.IntToDouble, o.Code == regcode.IntToSingle:
	case regcode.Add64 <= o.Code && o.Code <= regcode.DoubleToSingle:
		operands = append(operands, o.A, o.B)
	case o.Code == regcode.Shortcut && t.fn.Sites[o.T].Types[0].Kind == ir.FloatKind:
		for _, slot := range t.fn.Sites[o.T].Args {
			operands = append(operands, regcode.RegisterAt(slot))
		}
	}
	return operands
}

// floatAt returns a register's mirror, or else its bits in the frame.
func (t *emitter) floatAt(r regcode.Register) asm.Operand {
	if i := slices.Index(t.mirrored, r); i >= 0 {
		return asm.X + 1 + asm.FloatReg(i)
	}
	return bitsAt(r)
}

// mirror gives r's mirror, if it has one, the bits that were written to r.
func (t *emitter) mirror(r regcode.Register, bits asm.Operand) {
	if mirror, ok := t.floatAt(r).(asm.FloatReg); ok {
		t.MoveFloat(mirror, bits)
	}
}

func (t *emitter) loadMirrors() {
	for _, r := range t.mirrored {
		t.mirror(r, bitsAt(r))
	}
}
