package jit

import (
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
