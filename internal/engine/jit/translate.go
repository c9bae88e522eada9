package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/memory"
)

// A translator builds one function's machine code. Each of its parts covers one family of ops.
// From its first byte, the code resumes at the address in T2.
type translator struct {
	*emitter
	entry asm.Label // where a call comes in

	integers    integers
	floats      floats
	accesses    accesses
	comparisons comparisons
	control     control
	intrinsics  intrinsics
}

func newTranslator(fn *runstate.Function, tier *Tier, m *memory.Memory) *translator {
	e := &emitter{
		Assembler: newAssembler(), fn: fn, memory: m, layout: tier.layout, target: tier.target,
		exits: make([]asm.Label, len(fn.Code)), reached: make([]*memory.Object, len(fn.Code)),
	}
	return &translator{
		emitter: e, entry: e.NewLabel(),
		integers: integers{e}, floats: floats{e}, accesses: accesses{e}, comparisons: comparisons{e},
		control: control{comparisons{e}}, intrinsics: intrinsics{floats{e}},
	}
}

// body reports false as soon as the code outgrows its room.
func (t *translator) body(room int) bool {
	for range t.fn.Code {
		t.starts = append(t.starts, t.NewLabel())
	}
	t.chooseMirrors()
	t.loadMirrors()
	t.JumpTo(t2)
	t.Bind(t.entry)
	t.loadMirrors()
	t.Do(asm.Sub, fuelReg, imm(t.fn.Blocks[0].Cost))
	for pc := range t.fn.Code {
		t.pc = int32(pc)
		t.Bind(t.starts[pc])
		if t.translateOp(&t.fn.Code[pc]); t.Size() > room {
			return false
		}
	}
	for i := 0; i < len(t.detours) && t.Size() <= room; i++ { // a detour may add another
		t.detours[i]()
	}
	for pc, exit := range t.exits {
		if t.pc = int32(pc); exit != 0 {
			t.Bind(exit)
			t.stop()
		}
	}
	return t.Size() <= room
}

func (t *translator) translateOp(o *regcode.Op) {
	switch code := o.Code; {
	case code == regcode.Move, code == regcode.MoveAndJump:
		t.copyValue(regsReg, o.Dst, o.A)
		t.mirror(o.Dst, t.floatAt(o.A))
	case regcode.Add <= code && code <= regcode.SExt, regcode.CountEqual <= code && code <= regcode.CountLessSigned:
		t.integers.integer(o)
	case code == regcode.AddWide, code == regcode.MulWide:
		t.integers.wide(o)
	case regcode.Equal <= code && code <= regcode.Clear:
		t.comparisons.comparison(o)
	case regcode.Select <= code && code <= regcode.SelectClear:
		t.comparisons.selection(o)
	case code == regcode.Offset, code == regcode.Index:
		t.accesses.pointerArithmetic(o)
	case regcode.Load <= code && code <= regcode.StoreIndex:
		t.accesses.access(o)
	case regcode.Add64 <= code && code <= regcode.DoubleToSingle:
		t.floats.float(o)
	case regcode.Jump <= code && code <= regcode.BranchClear:
		t.control.branch(o)
	case code == regcode.Switch:
		t.control.switchOn(o)
	case code == regcode.Call:
		t.control.call(o)
	case code == regcode.Shortcut:
		t.intrinsics.shortcut(o)
	case code == regcode.Return:
		t.control.ret(o)
	default:
		t.stop()
	}
}
