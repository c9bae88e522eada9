package jit

import (
	"iter"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// The routines here work on runs of bytes, each within a packed object or a page; see memory/run.go.

// A run is two processor registers, which point to some bytes and to their states.
type run struct{ data, state asm.Reg }

var firstRun, secondRun = run{asm.Kept0, asm.Kept1}, run{asm.Kept2, asm.Kept3}

// A runUse adds to the code that finds a run in a packed object, in an object's paging or in a page.
// T3 has each in turn.
type runUse struct {
	inPacked, inPaging, inPage func()
	isAligned                  bool // the run starts with a word, which may be a pointer
}

// findRun finds the bytes at a pointer, and leaves in T2 how many there are. It uses T0 to T3.
func (t *emitter) findRun(r run, pointer regcode.Register, use runUse) {
	t.Move(offsetReg, t.bits(pointer))
	t.findRunAtOffset(r, pointer, use)
}

// findRunAtOffset is findRun for the offset in T0, in place of the pointer's own.
func (t *emitter) findRunAtOffset(r run, pointer regcode.Register, use runUse) {
	fields := &memlayout.Fields
	also := func(emit func()) {
		if emit != nil {
			emit()
		}
	}
	t.Move(tagReg, t.tag(pointer))
	t.findObject(tagReg)
	t.Load(1, t2, field(objectReg, fields.PackedUsable))
	t.Do(asm.Compare, offsetReg, t2)
	t.either(asm.Below.Not(), func() {
		t.Move(t3, field(objectReg, fields.ObjectPaging))
		also(use.inPaging)
		t.pageAtOffset(1)
		also(use.inPage)
		t.Move(t2, field(pageReg, fields.PageData+sliceLen))
		t.Move(r.data, field(pageReg, fields.PageData))
		t.Move(r.state, field(pageReg, fields.PageState))
	}, func() {
		also(use.inPacked)
		if t.findMarks(r.state, objectReg); !use.isAligned {
			t.stopIfInPointer(field(r.state, fields.PackedData))
		}
		t.Address(r.data, field(objectReg, fields.PackedData))
		t.Address(r.state, field(r.state, fields.PackedData))
	})
	t.Do(asm.Add, r.data, offsetReg)
	t.Do(asm.Add, r.state, offsetReg)
	t.Do(asm.Sub, t2, offsetReg)
}

// forWriting stops unless a run may be overwritten in place.
func (t *emitter) forWriting(inPage func()) runUse {
	return runUse{
		inPacked: func() { t.stopUnlessCurrent(field(objectReg, memlayout.Fields.ObjectBorn)) },
		inPage: func() {
			t.stopUnlessCurrent(field(pageReg, memlayout.Fields.PageEpoch))
			inPage()
		},
	}
}

// findTarget finds n bytes that are plain or unset, and that may be overwritten in place. It uses T0 to T3.
func (t library) findTarget(r run, pointer regcode.Register, n asm.Operand, inPage func()) {
	t.findRun(r, pointer, t.forWriting(inPage))
	t.stopWhen(t2, asm.Below, n)
	t.unionOfStates(t2, r, n)
	t.stopUnlessClear(t2, ^inEachByte(8, memlayout.Unset))
}

// unionOfStates uses T0 and T1.
func (t library) unionOfStates(dst asm.Reg, r run, n asm.Operand) {
	t.Move(dst, imm(0))
	t.eachPiece(n, func(size int, at func(asm.Reg) asm.Mem) {
		t.Load(size, t1, at(r.state))
		t.Do(asm.Or, dst, t1)
	})
}

// pieces yields the offsets and the sizes of the fewest loads that make up n bytes.
func pieces(n int32) iter.Seq2[int32, int] {
	return func(yield func(int32, int) bool) {
		for at, size := int32(0), int32(8); at < n; at += size {
			for size > n-at {
				size /= 2
			}
			if !yield(at, int(size)) {
				return
			}
		}
	}
}

// eachPiece emits something for each of the pieces that make up n bytes, which must not be 0.
// The pieces may overlap. It uses T0, and T1 between them.
func (t library) eachPiece(n asm.Operand, emit func(size int, at func(asm.Reg) asm.Mem)) {
	const maxUnrolled = 64
	if n, isConstant := n.(imm); isConstant && n <= maxUnrolled {
		for at, size := range pieces(int32(n)) {
			emit(size, func(r asm.Reg) asm.Mem { return r.At(at) })
		}
		return
	}
	at := func(r asm.Reg) asm.Mem { return r.Index(t0, 0) }
	words, bytes, done := t.NewLabel(), t.NewLabel(), t.NewLabel()
	t.Move(t0, n)
	t.Do(asm.Sub, t0, imm(8))
	t.JumpIf(asm.Below.Not(), words)
	t.Do(asm.Add, t0, imm(7))
	t.Bind(bytes)
	emit(1, at)
	t.Do(asm.Sub, t0, imm(1))
	t.JumpIf(asm.Below.Not(), bytes)
	t.Jump(done)
	t.Bind(words)
	emit(8, at)
	t.Do(asm.Sub, t0, imm(8))
	t.JumpIf(asm.Above, words)
	emit(8, func(r asm.Reg) asm.Mem { return r.At(0) })
	t.Bind(done)
}

// isPlainTransfer reports whether a memmove or a memset is not volatile.
func (t library) isPlainTransfer() bool {
	return len(t.args) == 3 || t.isPlain(t.args[3]) && t.bits(t.args[3]) == imm(0)
}

// finishTransfer charges a memmove or a memset of n bytes, and returns its destination.
func (t library) finishTransfer(n asm.Operand) (effort asm.Operand) {
	t.countWrites(1)
	t.chargeBytes(n, runstate.BytesPerStep)
	t.Move(t0, t.bits(t.args[0]))
	t.Move(t2, t.tag(t.args[0]))
	return imm(runstate.QuickEffort)
}

func (t library) memset() (effort asm.Operand) {
	t.stopUnlessPlain(t.args[1])
	n := t.size(2, memlayout.MaxRun)
	t.findTarget(firstRun, t.args[0], n, func() {})
	t.Move(t4, t.bits(t.args[1]))
	t.Load(1, t4, t4)
	t.Multiply(t4, inEachByte(8, 1))
	t.eachPiece(n, func(size int, at func(asm.Reg) asm.Mem) {
		t.Store(size, at(firstRun.data), t4)
		t.Store(size, at(firstRun.state), imm(0))
	})
	return t.finishTransfer(n)
}

func (t library) memmove() (effort asm.Operand) {
	n := t.size(2, memlayout.MaxRun)
	t.stopIfOverlapping(n)
	if size, isConstant := n.(imm); isConstant && size%8 == 0 && t.mayPack(size, 8) {
		other, done := t.NewLabel(), t.NewLabel()
		t.copyPackedWords(size, other)
		t.Bind(done)
		t.detour(other, func() {
			if t.sees(runstate.Pointers) && size <= maxWords {
				t.copyWords(size)
			} else {
				t.copyData(n)
			}
			t.Jump(done)
		})
	} else {
		t.copyData(n)
	}
	return t.finishTransfer(n)
}

func (t library) stopIfOverlapping(n asm.Operand) {
	dst, src, apart := t.args[0], t.args[1], t.NewLabel()
	t.Move(t0, t.tag(dst))
	t.Do(asm.Compare, t0, t.tag(src))
	t.JumpIf(asm.NotEqual, apart)
	for _, pair := range [...][2]regcode.Register{{dst, src}, {src, dst}} {
		t.Move(t0, t.bits(pair[0]))
		t.Do(asm.Sub, t0, t.bits(pair[1]))
		t.stopWhen(t0, asm.Below, n)
	}
	t.Bind(apart)
}

func (t library) copyData(n asm.Operand) {
	const statesReg = t4 // first which of them the source must not have, and then which it has
	t.Move(statesReg, ^inEachByte(8, memlayout.Unset))
	t.findRun(secondRun, t.args[1], runUse{inPaging: func() {
		t.Load(1, t1, field(t3, memlayout.Fields.PagingForgotten))
		t.Test(t1, t1)
		t.MoveIf(asm.NotEqual, statesReg, ^imm(0))
	}})
	t.stopWhen(t2, asm.Below, n)
	t.unionOfStates(t2, secondRun, n)
	t.stopUnlessClear(t2, statesReg)
	t.Move(statesReg, t2)
	t.findTarget(firstRun, t.args[0], n, func() {
		t.Test(statesReg, statesReg)
		t.detourIf(asm.NotEqual, func() { t.addStates(memlayout.Unset) })
	})
	t.copyRun(n)
}

// copyRun copies from the second run to the first.
func (t library) copyRun(n asm.Operand) {
	t.eachPiece(n, func(size int, at func(asm.Reg) asm.Mem) {
		t.Load(size, t1, at(secondRun.data))
		t.Load(size, t2, at(secondRun.state))
		t.Store(size, at(firstRun.data), t1)
		t.Store(size, at(firstRun.state), t2)
	})
}

// loadPlain loads bytes of a run at the index in T3, or stops if they are not plain.
func (t library) loadPlain(size int, dst asm.Reg, r run) {
	t.Load(size, dst, r.state.Index(t3, 0))
	t.stopUnlessClear(dst, dst)
	t.Load(size, dst, r.data.Index(t3, 0))
}

func (t library) strlen() (effort asm.Operand) {
	again := t.NewLabel()
	t.findRun(firstRun, t.args[0], runUse{})
	t.Move(t3, ^imm(0))
	t.Bind(again)
	t.Do(asm.Add, t3, imm(1))
	t.stopWhen(t3, asm.Equal, t2)
	t.loadPlain(1, t0, firstRun)
	t.Test(t0, t0)
	t.JumpIf(asm.NotEqual, again)
	t.chargeBytes(t3, runstate.BytesPerStep)
	t.Move(t0, t3)
	t.Move(t2, imm(0))
	t.Shift(asm.Right, t3, imm(memlayout.CopyOutShift))
	t.Do(asm.Add, t3, imm(runstate.QuickEffort))
	return t3
}

// findBoth finds the runs of the first two arguments, and leaves the shorter length in T2. It uses T4.
func (t library) findBoth() {
	t.findRun(firstRun, t.args[0], runUse{})
	t.Move(t4, t2)
	t.findRun(secondRun, t.args[1], runUse{})
	t.Do(asm.Compare, t4, t2)
	t.MoveIf(asm.Below, t2, t4)
}

// finishComparison charges for the loads, whose number is in T4. The difference is in T0.
func (t library) finishComparison() (effort asm.Operand) {
	t.Do(asm.Sub, fuelReg, t4)
	t.Do(asm.Add, t4, imm(runstate.QuickEffort))
	t.Move(t2, imm(0))
	return t4
}

func (t library) strcmp() (effort asm.Operand) {
	again, done := t.NewLabel(), t.NewLabel()
	t.findBoth()
	t.Move(t3, ^imm(0))
	t.Bind(again)
	t.Do(asm.Add, t3, imm(1))
	t.stopWhen(t3, asm.Equal, t2)
	t.loadPlain(1, t0, firstRun)
	t.loadPlain(1, t1, secondRun)
	t.Do(asm.Sub, t0, t1)
	t.JumpIf(asm.NotEqual, done)
	t.Test(t1, t1)
	t.JumpIf(asm.NotEqual, again)
	t.Bind(done)
	t.Address(t4, t3.Index(t3, 0).Plus(2))
	return t.finishComparison()
}

// memcmp goes by words while they are equal, and then by bytes.
func (t library) memcmp() (effort asm.Operand) {
	n := t.size(2, runstate.MaxQuickBytes)
	t.findBoth()
	t.stopWhen(t2, asm.Below, n)
	t.Move(t2, n)
	t.Move(t3, imm(0))
	t.Move(t4, imm(0))
	for _, size := range [...]int{8, 1} {
		again, done := t.NewLabel(), t.NewLabel()
		t.Bind(again)
		t.Address(t1, t3.At(int32(size)))
		t.Do(asm.Compare, t1, t2)
		t.JumpIf(asm.Above, done)
		t.loadPlain(size, t0, firstRun)
		t.loadPlain(size, t1, secondRun)
		t.Do(asm.Add, t4, imm(2))
		t.Do(asm.Sub, t0, t1)
		t.JumpIf(asm.NotEqual, done)
		t.Do(asm.Add, t3, imm(size))
		t.Jump(again)
		t.Bind(done)
	}
	return t.finishComparison()
}
