package engine

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/internal/memlayout"
)

func (t *translator) pointerArithmetic(o *op) {
	t.address(o, o.code == opIndex)
	t.stopUnlessClear(rdx, imm(notAddress))
	t.mask(rax, o)
	t.set(o.dst, rax, rdx)
}

// address puts an address's offset in RAX and its tag in RDX.
func (t *translator) address(o *op, indexed bool) {
	t.Move(rax, t.bits(o.a))
	t.Move(rdx, t.tag(o.a))
	if o.t != 0 {
		t.Do(amd64.Add, rax, imm(o.t))
	}
	if !indexed {
		return
	}
	t.stopUnlessPlain(o.b)
	t.Move(rcx, t.bits(o.b))
	t.signExtend(rcx, o)
	if stride := uint64(o.f); bits.OnesCount64(stride) == 1 {
		t.Shift(amd64.Left, rcx, imm(bits.TrailingZeros64(stride)))
	} else {
		t.Multiply(rcx, imm(stride))
	}
	t.Do(amd64.Add, rax, rcx)
}

// The registers of an access, once [translator.findPage] has run.
const (
	pageReg   = r8
	offsetReg = rax // within the page
)

func (t *translator) access(o *op) {
	if bits.OnesCount8(o.size) != 1 {
		t.stop()
		return
	}
	t.address(o, o.code == opLoadIndex || o.code == opStoreIndex)
	t.findPage(o)
	if o.code == opLoad || o.code == opLoadIndex {
		t.load(o)
	} else {
		t.store(o)
	}
}

// inPage returns the accessed place in the page's data or state, by way of RCX.
func (t *translator) inPage(slice uintptr) amd64.Mem {
	t.Move(rcx, field(pageReg, slice))
	return rcx.Index(offsetReg, 0)
}

// jumpIfPlain puts the states of the accessed bytes in R10, and jumps if they are all plain.
func (t *translator) jumpIfPlain(o *op, to amd64.Label) {
	t.Load(1, r10, field(pageReg, memlayout.Fields.PageStates))
	t.Test(r10, r10)
	t.JumpIf(amd64.Equal, to)
	t.Load(int(o.size), r10, t.inPage(memlayout.Fields.PageState))
	t.Test(r10, r10)
	t.JumpIf(amd64.Equal, to)
}

// inEachByte repeats a state for each of the accessed bytes.
func inEachByte(o *op, state uint64) imm { return imm(state * 0x0101010101010101 >> (64 - 8*o.size)) }

func (t *translator) isWordSized(o *op) bool { return uint64(o.size) == t.m.Layout.PointerSize() }

// stopUnlessWord stops unless the access covers one aligned pointer.
func (t *translator) stopUnlessWord(o *op) {
	if !t.isWordSized(o) {
		t.stop()
	}
	t.stopUnlessClear(offsetReg, imm(o.size-1))
}

// jumpIfOneTag jumps if all the page's pointers share a tag, and otherwise returns where the
// accessed word's tag is, by way of RCX.
func (t *translator) jumpIfOneTag(o *op, to amd64.Label) amd64.Mem {
	t.Do(amd64.Compare, field(pageReg, memlayout.Fields.PageTags+sliceLen), imm(0))
	t.JumpIf(amd64.Equal, to)
	t.Move(rcx, field(pageReg, memlayout.Fields.PageTags))
	return rcx.Index(offsetReg, uint8(3-bits.TrailingZeros8(o.size)))
}

// load is [memory.Memory.TryLoad].
func (t *translator) load(o *op) {
	done := t.NewLabel()
	t.guess(rcx, field(pageReg, memlayout.Fields.UsualData), field(pageReg, memlayout.Fields.PageData))
	t.Load(int(o.size), r9, rcx.Index(offsetReg, 0))
	t.Move(rdx, imm(0))
	t.jumpIfPlain(o, done)
	t.stopUnlessWord(o)
	t.stopWhen(r10, amd64.NotEqual, inEachByte(o, memlayout.InWord))
	t.Move(rdx, field(pageReg, memlayout.Fields.PageTag))
	t.Move(rdx, t.jumpIfOneTag(o, done))
	t.Bind(done)
	t.set(o.dst, r9, rdx)
}

// store is [memory.Memory.TryStore].
func (t *translator) store(o *op) {
	fields := &memlayout.Fields
	tagged, clearState, write := t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.Move(rcx, field(memoryReg, fields.MemoryEpoch))
	t.stopWhen(rcx, amd64.NotEqual, field(pageReg, fields.PageEpoch))
	t.Move(rdx, t.tag(o.dst))
	t.Test(rdx, rdx)
	t.JumpIf(amd64.NotEqual, tagged)

	t.jumpIfPlain(o, write)
	t.Test(r10, ^inEachByte(o, memlayout.Unset))
	t.JumpIf(amd64.Equal, clearState)
	t.stopUnlessWord(o)
	t.stopUnlessClear(r10, inEachByte(o, memlayout.Pinned))
	t.Bind(clearState)
	t.Store(int(o.size), t.inPage(fields.PageState), imm(0))
	t.Jump(write)

	t.Bind(tagged)
	if t.stopUnlessWord(o); t.isWordSized(o) {
		t.markPointer(o)
	}

	t.Bind(write)
	t.Move(r9, t.bits(o.dst))
	t.Store(int(o.size), t.inPage(fields.PageData), r9)
}

// markPointer gives the accessed word the tag in RDX.
func (t *translator) markPointer(o *op) {
	fields := &memlayout.Fields
	oneTag, marked := t.NewLabel(), t.NewLabel()
	t.Load(int(o.size), r10, t.inPage(fields.PageState))
	t.stopUnlessClear(r10, inEachByte(o, memlayout.Pinned))
	t.Move(rcx, rdx)
	t.Do(amd64.And, rcx, imm(pointerKind|notAddress))
	t.stopWhen(rcx, amd64.NotEqual, imm(pointerKind))
	t.Store(8, t.jumpIfOneTag(o, oneTag), rdx)
	t.Jump(marked)

	t.Bind(oneTag)
	t.Move(rcx, field(pageReg, fields.PageTag))
	t.Test(rcx, rcx)
	t.MoveIf(amd64.Equal, rcx, rdx)
	t.stopWhen(rcx, amd64.NotEqual, rdx)
	t.Store(8, field(pageReg, fields.PageTag), rdx)

	t.Bind(marked)
	t.Load(1, rcx, field(pageReg, fields.PageStates))
	t.Do(amd64.Or, rcx, imm(memlayout.InWord))
	t.Store(1, field(pageReg, fields.PageStates), rcx)
	t.Move(r9, inEachByte(o, memlayout.InWord))
	t.Store(int(o.size), t.inPage(fields.PageState), r9)
}
