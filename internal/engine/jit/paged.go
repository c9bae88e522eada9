package jit

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// The code here loads and stores within the page that [accesses.findPage] has found.

func (t accesses) paged(o *regcode.Op) {
	if isLoad(o) {
		t.load(o)
	} else {
		t.store(o)
	}
}

// pageData returns the accessed place in the page's data, by way of T1.
func (t accesses) pageData() asm.Mem {
	data := field(pageReg, memlayout.Fields.PageData)
	if t.sees(runstate.Detached) {
		t.Move(t1, data)
	} else {
		t.Address(t1, field(pageReg, memlayout.Fields.UsualData))
		t.Do(asm.Compare, t1, data)
		t.detourIf(asm.NotEqual, func() { t.Move(t1, data) })
	}
	return t1.Index(offsetReg, 0)
}

// pageState returns where the states of the accessed bytes are, by way of T1.
func (t accesses) pageState() asm.Mem {
	t.Move(t1, field(pageReg, memlayout.Fields.PageState))
	return t1.Index(offsetReg, 0)
}

// stopUnlessAllPlain looks at the page's summary, and so spares the cache its states.
func (t accesses) stopUnlessAllPlain() {
	t.Load(1, t1, field(pageReg, memlayout.Fields.PageStates))
	t.stopUnlessClear(t1, t1)
}

// stopUnlessWord stops unless the access covers one aligned pointer.
func (t accesses) stopUnlessWord(o *regcode.Op) {
	if !t.isWordSized(o) {
		t.stop()
	}
	t.stopUnlessClear(offsetReg, imm(o.Size-1))
}

// wordTag returns where the accessed word's tag is in a page that has one for each, by way of T1.
func (t accesses) wordTag(o *regcode.Op) asm.Mem {
	t.Move(t1, field(pageReg, memlayout.Fields.PageTags))
	return t1.Index(offsetReg, uint8(3-bits.TrailingZeros8(o.Size)))
}

// byTags emits the code for a page with one tag and for a page with many, the less likely as a detour.
func (t accesses) byTags(one, many func()) {
	t.Do(asm.Compare, field(pageReg, memlayout.Fields.PageTags+sliceLen), imm(0))
	if t.sees(runstate.ManyTags) {
		t.either(asm.Equal, one, many)
	} else {
		t.stopIf(asm.NotEqual)
		one()
	}
}

// load leaves the value in T4 and T2.
func (t accesses) load(o *regcode.Op) {
	t.Load(int(o.Size), valueReg, t.pageData())
	if !t.sees(runstate.States | runstate.Pointers | runstate.Undefined) {
		t.stopUnlessAllPlain()
		return
	}
	if t.Load(int(o.Size), tagReg, t.pageState()); !t.seesPointers(o) {
		t.stopUnlessData(o)
		return
	}
	t.Do(asm.Compare, tagReg, inEachByte(o.Size, memlayout.InWord))
	t.either(asm.NotEqual, func() { t.stopUnlessData(o) }, func() {
		t.stopUnlessWord(o)
		t.byTags(
			func() { t.Move(tagReg, field(pageReg, memlayout.Fields.PageTag)) },
			func() { t.Move(tagReg, t.wordTag(o)) })
	})
}

// stopUnlessData turns the states of a load's bytes, in T2, into its tag, if they are plain or unset.
func (t accesses) stopUnlessData(o *regcode.Op) {
	if t.Test(tagReg, tagReg); !t.sees(runstate.Undefined) {
		t.stopIf(asm.NotEqual)
		return
	}
	t.detourIf(asm.NotEqual, func() {
		t.stopUnlessClear(tagReg, ^inEachByte(o.Size, memlayout.Unset))
		t.withUnsetBytes(o)
	})
}

func (t accesses) store(o *regcode.Op) {
	t.stopUnlessCurrent(field(pageReg, memlayout.Fields.PageEpoch))
	switch {
	case !t.sees(runstate.States | runstate.Pointers | runstate.Undefined):
		t.stopUnlessAllPlain()
	case t.seesPointers(o):
		t.Move(tagReg, t.tag(o.Dst))
		t.Move(t1, tagReg)
		t.Do(asm.And, t1, imm(memlayout.PointerKind|memlayout.NotAddress))
		t.Do(asm.Compare, t1, imm(memlayout.PointerKind))
		t.either(asm.NotEqual, func() { t.markData(o) }, func() { t.markPointer(o) })
	default:
		t.markData(o)
	}
	t.Store(int(o.Size), t.pageData(), t.outOfMemory(valueReg, t.bits(o.Dst)))
}

// markData sets the states of a store whose value is plain or undefined.
func (t accesses) markData(o *regcode.Op) {
	var states asm.Operand = imm(0)
	switch {
	case t.sees(runstate.Undefined):
		t.Move(tagReg, t.tag(o.Dst))
		t.Test(tagReg, tagReg)
		t.detourIf(asm.NotEqual, func() {
			t.unsetBytes(o)
			t.addStates(memlayout.Unset) // a summary may say too much, so this does no harm if the op stops
		})
		states = tagReg
	case t.seesPointers(o):
		t.stopUnlessClear(tagReg, tagReg)
	}
	place := t.pageState()
	t.Load(int(o.Size), valueReg, place)
	t.Test(valueReg, ^inEachByte(o.Size, memlayout.Unset))
	t.detourIf(asm.NotEqual, func() {
		t.stopUnlessWord(o)
		t.stopUnlessClear(valueReg, inEachByte(o.Size, memlayout.Pinned))
	})
	t.Store(int(o.Size), place, states)
}

// markPointer gives the accessed word the tag in T2.
func (t accesses) markPointer(o *regcode.Op) {
	fields := &memlayout.Fields
	t.stopUnlessWord(o)
	t.Load(int(o.Size), valueReg, t.pageState())
	t.stopUnlessClear(valueReg, inEachByte(o.Size, memlayout.Pinned))
	t.byTags(func() {
		t.Move(t1, field(pageReg, fields.PageTag))
		t.Test(t1, t1)
		t.MoveIf(asm.Equal, t1, tagReg)
		t.stopWhen(t1, asm.NotEqual, tagReg)
		t.Store(8, field(pageReg, fields.PageTag), tagReg)
	}, func() { t.Store(8, t.wordTag(o), tagReg) })
	t.addStates(memlayout.InWord)
	t.Store(int(o.Size), t.pageState(), inEachByte(o.Size, memlayout.InWord))
}

// addStates adds to the summary of the page in T3, by way of T1.
func (t *emitter) addStates(states imm) {
	t.Load(1, t1, field(pageReg, memlayout.Fields.PageStates))
	t.Do(asm.Or, t1, states)
	t.Store(1, field(pageReg, memlayout.Fields.PageStates), t1)
}
