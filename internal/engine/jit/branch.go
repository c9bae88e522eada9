package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
)

// branches translates jumps, branches and switches.
type branches struct{ comparisons }

// goOn continues at the op that is distance bytes from this one.
func (t branches) goOn(distance int32) {
	if distance != regcode.OpSize {
		t.Jump(t.edgeTo(t.pc + distance/regcode.OpSize))
		t.hasLeft = true
	}
}

func (t branches) branch(o *regcode.Op) {
	t.stopIfOutOfFuel()
	if o.Code == regcode.Jump {
		t.Do(asm.Sub, fuelReg, imm(o.X))
		t.goOn(o.T)
		return
	}
	c := t.test(o)
	first, firstCost, second, secondCost := o.T, int32(o.Dst&0xffff), o.F, int32(o.Dst>>16)
	if first == regcode.OpSize || second <= 0 { // fall through where possible, and close a loop with one jump
		c, first, firstCost, second, secondCost = c.Not(), second, secondCost, first, firstCost
	}
	t.charge(firstCost)
	t.JumpIf(c, t.edgeTo(t.pc+first/regcode.OpSize))
	t.charge(secondCost - firstCost)
	t.goOn(second)
}

func (t branches) switchOn(o *regcode.Op) {
	table := &t.fn.Switches[o.T]
	t.stopUnlessPlain(o.A)
	t.Move(t0, t.bits(o.A))
	var search func(from, to int)
	search = func(from, to int) {
		if from == to {
			t.Jump(t.edgeTo(table.Targets[len(table.Cases)]))
			return
		}
		middle, upper := (from+to)/2, t.NewLabel()
		t.Do(asm.Compare, t0, imm(table.Cases[middle]))
		t.JumpIf(asm.Equal, t.edgeTo(table.Target(table.Cases[middle])))
		t.JumpIf(asm.Above, upper)
		known := t.known.clone()
		search(from, middle)
		t.Bind(upper)
		t.known = *known
		search(middle+1, to)
	}
	search(0, len(table.Cases))
	t.hasLeft = true
}
