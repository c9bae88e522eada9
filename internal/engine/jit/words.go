package jit

import (
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// The code here copies aligned words that may be pointers, as the assignment of a structure does.

// copyPackedWords copies from one packed object to another.
func (t library) copyPackedWords(n imm, otherwise asm.Label) {
	fields := &memlayout.Fields
	for i, r := range [...]run{firstRun, secondRun} {
		t.Move(offsetReg, t.bits(t.args[i]))
		t.Test(offsetReg, ^imm(memlayout.MaxPacked-8))
		t.JumpIf(asm.NotEqual, otherwise)
		t.Move(tagReg, t.tag(t.args[i]))
		t.findObject(tagReg)
		t.Load(1, t1, field(objectReg, fields.PackedUsable))
		t.Do(asm.Sub, t1, offsetReg)
		t.Do(asm.Compare, t1, n)
		if t.JumpIf(asm.Less, otherwise); i == 0 {
			t.stopUnlessCurrent(field(objectReg, fields.ObjectBorn))
		}
		t.Address(r.data, objectReg.Index(offsetReg, 0).Plus(int32(fields.PackedData)))
		t.Load(1, r.state, field(objectReg, fields.PackedCapacity))
		t.Do(asm.Add, r.state, r.data)
	}
	t.copyRun(n)
}

// maxWords bounds the bytes that [library.copyWords] takes. Each word is some 200 bytes of code.
const maxWords = 64

// copyWords copies between objects of any kind. It first gathers the words' marks, as a packed
// object would have them, where a call's arguments go.
func (t library) copyWords(n imm) {
	t.findWords(secondRun, t.args[1], n, runUse{inPaging: t.stopIfForgotten}, func(at int32) {
		t.copyWord(stateArguments.Plus(at), secondRun.state.At(at))
	}, t.gatherMark)
	t.findWords(firstRun, t.args[0], n, t.forWriting(func() {
		t.addStates(memlayout.InWord | memlayout.Unset)
	}), func(at int32) {
		t.copyWord(firstRun.state.At(at), stateArguments.Plus(at))
	}, t.checkMark, t.scatterMark)
	for at := int32(0); at < int32(n); at += 8 {
		t.copyWord(firstRun.data.At(at), secondRun.data.At(at))
	}
}

// wordTagsReg points to the tags of a run's words if its page has one for each, and is otherwise 0.
const wordTagsReg = t4

// findWords finds n aligned bytes. Then it goes over their words once if they are in a packed
// object, and otherwise once for each step, with the page in T3.
func (t library) findWords(r run, pointer regcode.Register, n imm, use runUse, packed func(at int32), paged ...func(at int32)) {
	eachWord := func(steps ...func(int32)) {
		for _, step := range steps {
			for at := int32(0); at < int32(n); at += 8 {
				step(at)
			}
		}
	}
	inPacked := use.inPacked
	use.isAligned, use.inPacked = true, func() {
		if t.Move(wordTagsReg, imm(0)); inPacked != nil {
			inPacked()
		}
	}
	t.Move(wordTagsReg, imm(1))
	t.Move(offsetReg, t.bits(pointer))
	t.stopUnlessClear(offsetReg, imm(7))
	t.findRun(r, pointer, use)
	t.stopWhen(t2, asm.Below, n)
	t.Test(wordTagsReg, wordTagsReg)
	t.either(asm.Equal, func() { eachWord(packed) }, func() {
		t.Move(wordTagsReg, field(pageReg, memlayout.Fields.PageTags))
		t.Do(asm.Add, wordTagsReg, offsetReg)
		t.Do(asm.Compare, field(pageReg, memlayout.Fields.PageTags+sliceLen), imm(0))
		t.MoveIf(asm.Equal, wordTagsReg, imm(0))
		eachWord(paged...)
	})
}

// gatherMark takes the marks of a word of the source's page.
func (t library) gatherMark(at int32) {
	done := t.NewLabel()
	t.Move(t0, secondRun.state.At(at))
	t.Test(t0, ^inEachByte(8, memlayout.Unset))
	t.JumpIf(asm.Equal, done)
	t.stopWhen(t0, asm.NotEqual, inEachByte(8, memlayout.InWord))
	t.Move(t0, field(pageReg, memlayout.Fields.PageTag))
	t.Test(wordTagsReg, wordTagsReg)
	t.JumpIf(asm.Equal, done)
	t.Move(t0, wordTagsReg.At(at))
	t.Bind(done)
	t.Store(8, stateArguments.Plus(at), t0)
}

// checkMark stops unless a word of the target's page can take its marks.
func (t library) checkMark(at int32) {
	done := t.NewLabel()
	t.Move(t0, firstRun.state.At(at))
	t.stopUnlessClear(t0, inEachByte(8, memlayout.Pinned|memlayout.Fragment))
	t.Test(wordTagsReg, wordTagsReg)
	t.JumpIf(asm.NotEqual, done)
	t.Move(t0, stateArguments.Plus(at))
	t.Test(t0, imm(memlayout.PointerKind))
	t.JumpIf(asm.Equal, done)
	t.stopWhen(t0, asm.NotEqual, field(pageReg, memlayout.Fields.PageTag))
	t.Bind(done)
}

// scatterMark gives a word of the target's page its marks.
func (t library) scatterMark(at int32) {
	done := t.NewLabel()
	t.Move(t1, stateArguments.Plus(at))
	t.Move(t0, t1)
	t.Test(t1, imm(memlayout.PointerKind))
	t.JumpIf(asm.Equal, done)
	t.Move(t0, inEachByte(8, memlayout.InWord))
	t.Test(wordTagsReg, wordTagsReg)
	t.JumpIf(asm.Equal, done)
	t.Store(8, wordTagsReg.At(at), t1)
	t.Bind(done)
	t.Store(8, firstRun.state.At(at), t0)
}
