package jit

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
)

// Within a run of ops that no loop comes back into, the code need not check again what it has checked, nor load again
// what it has just computed. The frame is still written at each op, so the code can stop anywhere.
// But it can start only where it takes no check for granted; up to there the dispatch loop goes on.

// maxRun bounds how many ops the dispatch loop may have to run before the code can start again.
const maxRun = 32

// knowledge is what holds at the present point of the code, on every path to it.
type knowledge struct {
	plain    []regcode.Register // their tags are zero
	notTiny  []regcode.Register // they hold floats that no target flushes to zero, in the precision of their type
	kept     []keptCopy
	gateOpen bool // the state's FloatGate is zero
	place    place
}

// A place says that T3 and T5 are as the last access by a pointer left them.
type place struct {
	kind    placeKind
	pointer regcode.Register

	size     uint8 // if not 0, the object is a packed one of that size, and T5 is not set
	extent   int32 // if not 0, the pointer is to the start of a packed object of at least so many bytes
	writable bool  // the object needs no journal

	indexed bool // the page was found for an index, and is unlikely to suit any other
	index   regcode.Register
}

type placeKind uint8

const (
	nowhere placeKind = iota
	inObject
	inPage
)

func (p place) is(kind placeKind, pointer regcode.Register) bool {
	return p.kind == kind && p.pointer == pointer
}

// isResumable reports whether all that is known can be loaded from the frame.
func (k *knowledge) isResumable() bool {
	return len(k.plain)+len(k.notTiny) == 0 && !k.gateOpen && k.place.kind == nowhere
}

func (k *knowledge) clear() {
	*k = knowledge{plain: k.plain[:0], notTiny: k.notTiny[:0], kept: k.kept[:0]}
}

// forget drops all that is known of a register that is written.
func (k *knowledge) forget(r regcode.Register) {
	is := func(other regcode.Register) bool { return other == r }
	k.plain, k.notTiny = slices.DeleteFunc(k.plain, is), slices.DeleteFunc(k.notTiny, is)
	k.kept = slices.DeleteFunc(k.kept, func(c keptCopy) bool { return c.of == r })
	if k.place.pointer == r {
		k.place = place{}
	}
}

func (k *knowledge) clone() *knowledge {
	return &knowledge{slices.Clone(k.plain), slices.Clone(k.notTiny), slices.Clone(k.kept), k.gateOpen, k.place}
}

// meet keeps only what holds on another path too.
func (k *knowledge) meet(other *knowledge) {
	k.plain, k.notTiny, k.kept = common(k.plain, other.plain), common(k.notTiny, other.notTiny), common(k.kept, other.kept)
	if k.gateOpen = k.gateOpen && other.gateOpen; k.place != other.place {
		k.place = place{}
	}
}

func common[T comparable](a, b []T) []T {
	return slices.DeleteFunc(a, func(x T) bool { return !slices.Contains(b, x) })
}

// edgeTo returns the label of an op that the present one is about to jump to. It leaves the flags alone.
func (t *emitter) edgeTo(pc int32) asm.Label {
	if t.carryTo(pc); t.arriving[pc] == nil {
		t.arriving[pc] = t.known.clone()
	} else {
		t.arriving[pc].meet(&t.known)
	}
	return t.starts[pc]
}

// arrive sets what is known at an op.
func (t *emitter) arrive(pc int) {
	switch arriving := t.arriving[pc]; {
	case t.loopEnds[pc] != 0:
		if !t.hasLeft {
			t.carryTo(int32(pc))
		}
		t.known.clear()
		t.known.kept = append(t.known.kept, t.carried[pc]...)
	case t.hasLeft && arriving == nil:
		t.known.clear()
	case t.hasLeft:
		t.known = *arriving.clone()
	case arriving != nil:
		t.known.meet(arriving)
	}
	t.hasLeft = false
}

// loopEnds returns, for each op that is jumped back to, the op after the last such jump.
func loopEnds(fn *runstate.Function) []int {
	ends := make([]int, len(fn.Code))
	mark := func(pc, target int) {
		if target <= pc {
			ends[target] = pc + 1
		}
	}
	for pc, o := range fn.Code {
		switch {
		case o.Code == regcode.Jump:
			mark(pc, pc+int(o.T/regcode.OpSize))
		case regcode.Branch <= o.Code && o.Code <= regcode.BranchClear:
			mark(pc, pc+int(o.T/regcode.OpSize))
			mark(pc, pc+int(o.F/regcode.OpSize))
		case o.Code == regcode.Switch:
			for _, target := range fn.Switches[o.T].Targets {
				mark(pc, int(target))
			}
		}
	}
	return ends
}
