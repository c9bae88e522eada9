package jit

import (
	"math/bits"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// From a pointer to the bytes of a page there are six loads, each waiting for the last. The code here guesses
// what it can and checks the guess with a branch, which the processor does not wait for.

// The registers of an access, once [accesses.findPage] has run. offsetReg is then within the page.
const (
	pageReg      = t3
	pageStartReg = t5 // the page's offset in its object, if the next access is likely to want the same page
)

const pageSize = 1 << memlayout.PageShift

// findPage stops unless the address is of a permitted load that lies within one page.
func (t accesses) findPage(o *regcode.Op) {
	if _, _, ok := t.fixedPlace(o); ok {
		t.findFixedPage(o)
		return
	}
	t.offset(o)
	known := t.known.place
	if !known.is(inPage, o.A) || known.indexed && known.index != o.B || t.sees(runstate.Undefined) {
		t.searchPage(o)
	} else {
		other, found := t.NewLabel(), t.NewLabel()
		t.Do(asm.Sub, offsetReg, pageStartReg)
		t.Do(asm.Compare, offsetReg, imm(pageSize))
		t.JumpIf(asm.Below.Not(), other)
		t.stopUnlessInPage(o.Size)
		t.Bind(found)
		t.detour(other, func() {
			t.Do(asm.Add, offsetReg, pageStartReg)
			t.searchPage(o)
			t.Jump(found)
		})
	}
	if t.known.place = (place{}); t.isAccessedNext(o.A) {
		t.known.place = place{kind: inPage, pointer: o.A, indexed: isIndexed(o), index: o.B}
	}
}

// isAccessedNext reports whether the next access is soon, and by that pointer.
func (t accesses) isAccessedNext(pointer regcode.Register) bool {
	const soon = 12
	next := t.fn.Code[t.pc+1:]
	for i := range next[:min(len(next), soon)] {
		if isAccess(&next[i]) {
			return next[i].A == pointer
		}
	}
	return false
}

// searchPage is findPage from nothing but the offset in T0.
func (t accesses) searchPage(o *regcode.Op) {
	if t.isAccessedNext(o.A) {
		t.Move(pageStartReg, offsetReg)
		t.Do(asm.And, pageStartReg, ^imm(pageSize-1))
	}
	if global := t.global(o.A); global != nil {
		t.pageOfGlobal(o, global)
		return
	}
	tag, object := t.inRegister(tagReg, t.tag(o.A)), t.fn.Notes[t.pc].Object // which the note keeps alive
	switch {
	case t.sees(runstate.ManyObjects):
		t.findObject(tag)
		t.pageOfObject(o)
	case object.Region() == memory.Static:
		t.stopWhen(tag, asm.NotEqual, imm(object.Pointer().Tag))
		t.pageOfGlobal(o, object)
	default:
		t.Move(objectReg, address(object))
		t.stopWhen(tag, asm.NotEqual, field(objectReg, memlayout.Fields.ObjectTag))
		t.findPaging(o)
		t.Move(t1, offsetReg)
		t.Shift(asm.Right, t1, imm(memlayout.PageShift))
		t.stopWhen(t1, asm.Below.Not(), field(t3, memlayout.Fields.PagingReadable+sliceLen))
		t.Move(pageReg, t.guessPages(object).Index(t1, 3))
		t.Do(asm.And, offsetReg, imm(pageSize-1))
		t.stopUnlessInPage(o.Size)
	}
}

// pageOfGlobal is pageOfObject for a static object, whose size and paging never change.
func (t accesses) pageOfGlobal(o *regcode.Op, global *memory.Object) {
	t.stopWhen(offsetReg, asm.Below.Not(), imm(max(global.Size()+1, uint64(o.Size))-uint64(o.Size)))
	pages := t.pagesOfGlobal(o, global)
	if global.Size() <= pageSize {
		t.Move(pageReg, pages.At(0))
		return
	}
	t.Move(t1, offsetReg)
	t.Shift(asm.Right, t1, imm(memlayout.PageShift))
	t.Move(pageReg, pages.Index(t1, 3))
	if t.Do(asm.And, offsetReg, imm(pageSize-1)); o.Size > 1 {
		t.stopWhen(offsetReg, asm.Above, pageSize-imm(o.Size))
	}
}

func (t accesses) pagesOfGlobal(o *regcode.Op, global *memory.Object) asm.Reg {
	if t.Move(t3, imm(memlayout.FormOf(unsafe.Pointer(global), 0).Paging)); isLoad(o) && t.sees(runstate.Undefined) {
		t.stopIfForgotten()
	}
	return t.guessPages(global)
}

// guessPages returns a register that points to the readable pages of the paging in T3, or stops if
// there are none. They are likely to be where an object's are now.
func (t accesses) guessPages(object *memory.Object) asm.Reg {
	readable := field(t3, memlayout.Fields.PagingReadable)
	t.Move(t4, imm(max(memlayout.FormOf(unsafe.Pointer(object), 0).Pages, 1)))
	t.Do(asm.Compare, t4, readable)
	t.detourIf(asm.NotEqual, func() {
		t.Move(t4, readable)
		t.stopWhen(t4, asm.Equal, imm(0))
	})
	return t4
}

// global returns the static object that a constant points into, or nil. It lasts as long as the memory.
func (t accesses) global(pointer regcode.Register) *memory.Object {
	if v, isConstant := t.constant(pointer); isConstant && v.Tag.Region() == memory.Static {
		return t.memory.Object(v.Tag)
	}
	return nil
}

// pageOfObject goes from the object in T3 to its page.
func (t accesses) pageOfObject(o *regcode.Op) {
	t.findPaging(o)
	t.pageAtOffset(o.Size)
}

func (t accesses) findPaging(o *regcode.Op) {
	if t.Move(t3, field(objectReg, memlayout.Fields.ObjectPaging)); isLoad(o) && t.sees(runstate.Undefined) {
		t.stopIfForgotten()
	}
}

// stopIfForgotten checks that the unset bytes of the paging in T3 are undefined, and not unknown. It uses T1.
func (t *emitter) stopIfForgotten() {
	t.Load(1, t1, field(t3, memlayout.Fields.PagingForgotten))
	t.stopUnlessClear(t1, t1)
}

// pageAtOffset goes from an object's paging in T3 to the page that has so many bytes at the offset.
func (t *emitter) pageAtOffset(size uint8) {
	t.Move(t1, offsetReg)
	t.Shift(asm.Right, t1, imm(memlayout.PageShift))
	t.Move(pageReg, t.element(t3, memlayout.Fields.PagingReadable))
	t.Do(asm.And, offsetReg, imm(pageSize-1))
	t.stopUnlessInPage(size)
}

func (t *emitter) stopUnlessInPage(size uint8) {
	length := field(pageReg, memlayout.Fields.PageData+sliceLen)
	if size == 1 {
		t.stopWhen(offsetReg, asm.Below.Not(), length)
		return
	}
	t.Address(t1, offsetReg.At(int32(size)))
	t.stopWhen(t1, asm.Above, length)
}

// fixedPlace reports whether the op accesses the same bytes of one page of a global each time.
func (t accesses) fixedPlace(o *regcode.Op) (global *memory.Object, offset uint64, ok bool) {
	base, _ := t.constant(o.A)
	global, offset = t.global(o.A), base.Bits+uint64(o.T)
	return global, offset, global != nil && !isIndexed(o) && offset < min(global.Size(), 1<<32) &&
		offset+uint64(o.Size) <= min(global.Size(), offset&^(pageSize-1)+pageSize)
}

func (t accesses) findFixedPage(o *regcode.Op) {
	global, offset, _ := t.fixedPlace(o)
	t.Move(pageReg, t.pagesOfGlobal(o, global).At(int32(offset/pageSize*8)))
	t.Move(offsetReg, imm(offset%pageSize))
	t.known.place = place{}
}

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

// address is for something that does not move, and that outlives the code.
func address[T any](p *T) imm { return imm(uintptr(unsafe.Pointer(p))) }
