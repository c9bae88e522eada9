package jit

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/memory"
)

// A translator builds one function's machine code. Each of its parts covers one family of ops.
// From its first byte, the code resumes at the address in T2.
type translator struct {
	*emitter
	entry   asm.Label   // where a call comes in
	resumes []asm.Label // for each op, where the code can start with it, or 0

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
		exits: make([]asm.Label, len(fn.Code)), loopEnds: loopEnds(fn), arriving: make([]*knowledge, len(fn.Code)),
	}
	return &translator{
		emitter: e, entry: e.NewLabel(), resumes: make([]asm.Label, len(fn.Code)),
		integers: integers{e}, floats: floats{e}, accesses: accesses{e}, comparisons: comparisons{e},
		branches: branches{comparisons{e}}, calls: calls{lifetimes{e}, slices.ContainsFunc(fn.Code, isAlloca)}, intrinsics: intrinsics{floats{e}},
	}
}

func isAlloca(o regcode.Op) bool { return o.Code == regcode.Alloca }

// body reports false as soon as the code outgrows its room.
func (t *translator) body(room int) bool {
	for range t.fn.Code {
		t.starts = append(t.starts, t.NewLabel())
	}
	t.chooseMirrors()
	t.chooseCarried()
	t.Begin()
	t.accesses.viewMemory()
	t.loadMirrors()
	t.JumpTo(t2)
	t.Bind(t.entry)
	t.calls.enter()
	run := 0
	for pc := range t.fn.Code {
		t.arrive(pc)
		if run++; run > maxRun {
			t.known = knowledge{kept: t.known.kept}
		}
		if t.pc = int32(pc); t.known.isResumable() {
			t.resumes[pc], run = t.resumption(), 0
		}
		t.Bind(t.starts[pc])
		if t.translateOp(&t.fn.Code[pc]); t.Size() > room {
			return false
		}
		if t.sees(runstate.Stops) { // so that the dispatch loop need do no more than this op
			t.known = knowledge{kept: t.known.kept}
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

// resumption returns where the code can start with the present op.
func (t *translator) resumption() asm.Label {
	if len(t.known.kept) == 0 {
		return t.starts[t.pc]
	}
	start, kept := t.NewLabel(), slices.Clone(t.known.kept)
	t.detour(start, func() {
		for _, c := range kept {
			t.Move(c.in, c.inFrame())
		}
		t.Jump(t.starts[t.pc])
	})
	return start
}

func (t *translator) translateOp(o *regcode.Op) {
	switch code := o.Code; {
	case code == regcode.Move, code == regcode.MoveAndJump:
		t.move(o.Dst, o.A)
	case t.integers.followsUndefined(o):
		t.integers.withUndefined(o)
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
	case code == regcode.Alloca && t.sees(runstate.Ran):
		t.calls.alloca(o)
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
