package jit

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// library translates the calls that a [runstate.Quick] does.
type library struct {
	lifetimes
	args []regcode.Register // of the present call
}

// quick is the dispatch loop's tryQuick. A routine leaves its result in T0 and T2.
func (t library) quick(o *regcode.Op, q *runstate.Quick) {
	for _, slot := range t.fn.Sites[o.T].Args {
		t.args = append(t.args, regcode.RegisterAt(slot))
	}
	routine := t.routine(q)
	if routine == nil || t.layout.BigEndian {
		t.leave()
		return
	}
	t.beginRoutine()
	t.stopIfOutOfFuel()
	t.nextEvent(t0)
	effort := routine()

	stateRootCall := field(stateReg, unsafe.Offsetof(runstate.State{}.RootCall))
	t.Move(t1, stateEvents)
	t.Do(asm.Add, t1, imm(1))
	t.Store(8, stateEvents, t1)
	t.Do(asm.Compare, field(stateReg, unsafe.Offsetof(runstate.State{}.Floor)), imm(0))
	t.MoveIf(asm.NotEqual, t1, stateRootCall)
	t.Store(8, stateRootCall, t1)
	t.exert(effort)
	if t.known.clear(); o.Size != 0 {
		t.mask(t0, o)
		t.set(o.Dst, t0, t2)
	}
}

// routine returns what emits a routine and gives its effort, or nil if the call does not suit one.
func (t library) routine(q *runstate.Quick) func() asm.Operand {
	switch n := len(t.args); {
	case q.Routine == runstate.Malloc && n >= 1 && t.mayPack(t.bits(t.args[0]), q.Align):
		return func() asm.Operand { return t.newBlock(q, t.size(0, memlayout.MaxPacked)) }
	case q.Routine == runstate.Calloc && n >= 2 && t.mayPack(t0, q.Align):
		return func() asm.Operand { return t.newBlock(q, t.product()) }
	case q.Routine == runstate.Free && n >= 1:
		return func() asm.Operand { return t.free(q) }
	case q.Routine == runstate.Memmove && n >= 3 && t.isPlainTransfer():
		return t.memmove
	case q.Routine == runstate.Memset && n >= 3 && t.isPlainTransfer():
		return t.memset
	case q.Routine == runstate.Strlen && n >= 1:
		return t.strlen
	case q.Routine == runstate.Strcmp && n >= 2:
		return t.strcmp
	case q.Routine == runstate.Memcmp && n >= 3 && t.layout.PointerSize() == 8:
		return t.memcmp
	}
	return nil
}

// size stops unless argument i is from 1 to limit, and returns it. It uses T1.
func (t library) size(i int, limit imm) asm.Operand {
	t.stopUnlessPlain(t.args[i])
	size := t.bits(t.args[i])
	if n, isConstant := size.(imm); !isConstant || n-1 >= limit {
		t.Move(t1, size)
		t.Do(asm.Sub, t1, imm(1))
		t.stopWhen(t1, asm.Below.Not(), limit)
		return bitsAt(t.args[i])
	}
	return size
}

// product returns the size that calloc is asked for, or stops if that is not of a packed object.
func (t library) product() asm.Operand {
	a, b := t.size(0, memlayout.MaxPacked), t.size(1, memlayout.MaxPacked)
	x, isConstant := a.(imm)
	if y, ok := b.(imm); ok && isConstant && x*y <= memlayout.MaxPacked {
		return x * y
	}
	t.Move(t0, a)
	t.Multiply(t0, b)
	t.stopWhen(t0, asm.Above, imm(memlayout.MaxPacked))
	return t0
}

func (t library) newBlock(q *runstate.Quick, size asm.Operand) (effort asm.Operand) {
	if _, isConstant := size.(imm); !isConstant {
		t.Move(asm.Kept0, size)
		size = asm.Kept0
	}
	t.allocate(memory.Heap, size, q.Align)
	owner := field(objectReg, memlayout.Fields.ObjectOwner)
	t.Move(t1, address(q.Owner))
	t.copyWord(owner, t1.At(0))
	t.copyWord(owner.Plus(ownerWord), t1.At(ownerWord))
	if q.Routine == runstate.Calloc {
		t.setWords(objectReg, 0, size, imm(0))
		t.markAll(size, 0)
		t.chargeBytes(size, runstate.BytesPerStep)
		t.countWrites(2)
	} else {
		t.markAll(size, memlayout.Unset)
		t.countWrites(1)
	}
	t.Move(t0, imm(0))
	return imm(runstate.QuickEffort + runstate.AllocateEffort)
}

func (t library) free(q *runstate.Quick) (effort asm.Operand) {
	done, owner := t.NewLabel(), field(objectReg, memlayout.Fields.ObjectOwner)
	t.stopWhen(t.bits(t.args[0]), asm.NotEqual, imm(0))
	t.Move(tagReg, t.tag(t.args[0]))
	t.Test(tagReg, tagReg)
	t.JumpIf(asm.Equal, done)
	t.findObject(tagReg)
	t.Move(t1, address(q.Owner))
	t.Move(t1, t1.At(ownerWord))
	t.stopWhen(t1, asm.NotEqual, owner.Plus(ownerWord))
	t.recycle()
	t.Store(8, owner, imm(0))
	t.Store(8, owner.Plus(ownerWord), imm(0))
	t.Bind(done)
	t.Move(t0, imm(0))
	t.Move(t2, imm(0))
	return imm(runstate.QuickEffort)
}
