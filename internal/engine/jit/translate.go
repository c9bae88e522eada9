package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/memory"
)

// A translator builds one function's machine code. Each of its parts covers one family of ops.
// From its first byte, the code resumes at the address in T2.
type translator struct {
	*emitter
	entry   asm.Label // where a call comes in
	resumes []bool    // for each op, whether the code can start there

	integers    integers
	floats      floats
	accesses    accesses
	comparisons comparisons
	branches    branches
	calls       calls
	intrinsics  intrinsics
}

func newTranslator(fn *runstate.Function, tier *Tier, m *memory.Memory) *translator {
	e := &emitter{
		Assembler: newAssembler(), fn: fn, memory: m, layout: tier.layout, target: tier.target,
		exits: make([]asm.Label, len(fn.Code)), reached: make([]unsafe.Pointer, len(fn.Code)),
	}
	return &translator{
		emitter: e, entry: e.NewLabel(),
		integers: integers{e}, floats: floats{e}, accesses: newAccesses(e), comparisons: comparisons{e},
		branches: branches{comparisons{e}}, calls: calls{e}, intrinsics: intrinsics{floats{e}},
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
	run := 0
	for pc, isJoin := range joins(t.fn) {
		if run++; isJoin || run > maxRun || t.known.isEmpty() {
			t.known.clear()
			run = 0
		}
		t.pc, t.resumes = int32(pc), append(t.resumes, run == 0)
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
		t.move(o.Dst, o.A)
	case (code == regcode.And || code == regcode.Or) && o.Size != 0 && (!t.isPlain(o.A) || !t.isPlain(o.B)):
		t.integers.bitwise(o)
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
		t.branches.branch(o)
	case code == regcode.Switch:
		t.branches.switchOn(o)
	case code == regcode.Call:
		t.calls.call(o)
	case code == regcode.Shortcut:
		t.intrinsics.shortcut(o)
	case code == regcode.Return:
		t.calls.ret(o)
	default:
		t.leave()
	}
}
