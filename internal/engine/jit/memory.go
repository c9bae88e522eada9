package jit

import (
	"cmp"
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// accesses translates loads, stores and the arithmetic of their addresses.
type accesses struct {
	*emitter
	pageVotes int // the sum of the function's
}

func newAccesses(e *emitter) accesses {
	t := accesses{emitter: e}
	for _, vote := range e.fn.PageVotes {
		t.pageVotes += int(vote)
	}
	return t
}

// expectsPages goes by what the present op has accessed or, if it has not run yet, by what the others have.
func (t accesses) expectsPages() bool {
	return t.fn.PageVotes != nil && cmp.Or(int(t.fn.PageVotes[t.pc]), t.pageVotes) > 0
}

func (t accesses) pointerArithmetic(o *regcode.Op) {
	t.address(o, o.Code == regcode.Index)
	t.stopUnlessClear(t2, imm(memlayout.NotAddress))
	t.mask(t0, o)
	t.set(o.Dst, t0, t2)
}

// address puts an address's offset in T0 and its tag in T2.
func (t accesses) address(o *regcode.Op, indexed bool) {
	t.Move(t0, t.bits(o.A))
	t.Move(t2, t.tag(o.A))
	if o.T != 0 {
		t.Do(asm.Add, t0, imm(o.T))
	}
	if !indexed {
		return
	}
	t.stopUnlessPlain(o.B)
	t.Move(t1, t.bits(o.B))
	t.signExtend(t1, o)
	if stride := uint64(o.F); bits.OnesCount64(stride) == 1 {
		t.Shift(asm.Left, t1, imm(bits.TrailingZeros64(stride)))
	} else {
		t.Multiply(t1, imm(stride))
	}
	t.Do(asm.Add, t0, t1)
}

// The registers of an access, once [accesses.findPage] has run.
const (
	pageReg   = t3
	offsetReg = t0 // within the page
)

func isLoad(o *regcode.Op) bool { return o.Code == regcode.Load || o.Code == regcode.LoadIndex }

// access puts first the kind of object that the op is likely to meet.
func (t accesses) access(o *regcode.Op) {
	if bits.OnesCount8(o.Size) != 1 {
		t.leave()
		return
	}
	t.address(o, o.Code == regcode.LoadIndex || o.Code == regcode.StoreIndex)
	base, isConstant := t.constant(o.A)
	other, done := t.NewLabel(), t.NewLabel()
	switch global := t.memory.Object(base.Tag); {
	case isConstant && global != nil && global.Region() == memory.Static:
		t.Move(t3, imm(uintptr(unsafe.Pointer(global)))) // it lasts as long as the memory, and does not move
		t.paged(o, false)
	case t.isPackable() && !t.expectsPages():
		t.findObject(t2)
		t.packed(o, other)
		t.detour(other, func() {
			t.paged(o, false)
			t.Jump(done)
		})
	default:
		samePage := o.Code == regcode.LoadIndex && t.followsFieldOf(o.A)
		if samePage {
			t.Move(t5, pageReg)
		}
		t.guessObject(o, done)
		t.paged(o, samePage)
	}
	if t.Bind(done); isLoad(o) {
		t.set(o.Dst, t4, t2)
	}
}

// paged does the access to the object in T3, by way of its page. With samePage, T5 is a guess at that.
func (t accesses) paged(o *regcode.Op, samePage bool) {
	if t.findPage(o, samePage); isLoad(o) {
		t.load(o)
	} else {
		t.store(o)
	}
}

// inPage returns the accessed place in the page's data or state, by way of T1.
func (t accesses) inPage(slice uintptr) asm.Mem {
	t.Move(t1, field(pageReg, slice))
	return t1.Index(offsetReg, 0)
}

// jumpIfPlain puts the states of the accessed bytes in T5, and jumps if they are all plain.
func (t accesses) jumpIfPlain(o *regcode.Op, to asm.Label) {
	t.Load(1, t5, field(pageReg, memlayout.Fields.PageStates))
	t.Test(t5, t5)
	t.JumpIf(asm.Equal, to)
	t.Load(int(o.Size), t5, t.inPage(memlayout.Fields.PageState))
	t.Test(t5, t5)
	t.JumpIf(asm.Equal, to)
}

// inEachByte repeats a state for each of the accessed bytes.
func inEachByte(o *regcode.Op, state uint64) imm {
	return imm(state * 0x0101010101010101 >> (64 - 8*o.Size))
}

func (t accesses) isWordSized(o *regcode.Op) bool { return uint64(o.Size) == t.layout.PointerSize() }

// stopUnlessWord stops unless the access covers one aligned pointer.
func (t accesses) stopUnlessWord(o *regcode.Op) {
	if !t.isWordSized(o) {
		t.stop()
	}
	t.stopUnlessClear(offsetReg, imm(o.Size-1))
}

// jumpIfOneTag jumps if all the page's pointers share a tag, and otherwise returns where the
// accessed word's tag is, by way of T1.
func (t accesses) jumpIfOneTag(o *regcode.Op, to asm.Label) asm.Mem {
	t.Do(asm.Compare, field(pageReg, memlayout.Fields.PageTags+sliceLen), imm(0))
	t.JumpIf(asm.Equal, to)
	t.Move(t1, field(pageReg, memlayout.Fields.PageTags))
	return t1.Index(offsetReg, uint8(3-bits.TrailingZeros8(o.Size)))
}

// load is [memory.Memory.TryLoad] for plain bytes and pointers in a page. It leaves the value in T4 and T2.
func (t accesses) load(o *regcode.Op) {
	done := t.NewLabel()
	t.guess(t1, field(pageReg, memlayout.Fields.UsualData), field(pageReg, memlayout.Fields.PageData))
	t.Load(int(o.Size), t4, t1.Index(offsetReg, 0))
	t.Move(t2, imm(0))
	t.jumpIfPlain(o, done)
	t.stopUnlessWord(o)
	t.stopWhen(t5, asm.NotEqual, inEachByte(o, memlayout.InWord))
	t.Move(t2, field(pageReg, memlayout.Fields.PageTag))
	t.Move(t2, t.jumpIfOneTag(o, done))
	t.Bind(done)
}

// store is [memory.Memory.TryStore] for the same.
func (t accesses) store(o *regcode.Op) {
	fields := &memlayout.Fields
	tagged, clearState, write := t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.Move(t1, field(memoryReg, fields.MemoryEpoch))
	t.stopWhen(t1, asm.NotEqual, field(pageReg, fields.PageEpoch))
	if !t.isPlain(o.Dst) {
		t.Move(t2, t.tag(o.Dst))
		t.Test(t2, t2)
		t.JumpIf(asm.NotEqual, tagged)
	}

	t.jumpIfPlain(o, write)
	t.Test(t5, ^inEachByte(o, memlayout.Unset))
	t.JumpIf(asm.Equal, clearState)
	t.stopUnlessWord(o)
	t.stopUnlessClear(t5, inEachByte(o, memlayout.Pinned))
	t.Bind(clearState)
	t.Store(int(o.Size), t.inPage(fields.PageState), imm(0))

	if !t.isPlain(o.Dst) {
		t.Jump(write)
		t.Bind(tagged)
		if t.stopUnlessWord(o); t.isWordSized(o) {
			t.markPointer(o)
		}
	}

	t.Bind(write)
	t.Store(int(o.Size), t.inPage(fields.PageData), t.outOfMemory(t4, t.bits(o.Dst)))
}

// markPointer gives the accessed word the tag in T2.
func (t accesses) markPointer(o *regcode.Op) {
	fields := &memlayout.Fields
	oneTag, marked := t.NewLabel(), t.NewLabel()
	t.Load(int(o.Size), t5, t.inPage(fields.PageState))
	t.stopUnlessClear(t5, inEachByte(o, memlayout.Pinned))
	t.Move(t1, t2)
	t.Do(asm.And, t1, imm(memlayout.PointerKind|memlayout.NotAddress))
	t.stopWhen(t1, asm.NotEqual, imm(memlayout.PointerKind))
	t.Store(8, t.jumpIfOneTag(o, oneTag), t2)
	t.Jump(marked)

	t.Bind(oneTag)
	t.Move(t1, field(pageReg, fields.PageTag))
	t.Test(t1, t1)
	t.MoveIf(asm.Equal, t1, t2)
	t.stopWhen(t1, asm.NotEqual, t2)
	t.Store(8, field(pageReg, fields.PageTag), t2)

	t.Bind(marked)
	t.Load(1, t1, field(pageReg, fields.PageStates))
	t.Do(asm.Or, t1, imm(memlayout.InWord))
	t.Store(1, field(pageReg, fields.PageStates), t1)
	t.Move(t4, inEachByte(o, memlayout.InWord))
	t.Store(int(o.Size), t.inPage(fields.PageState), t4)
}
