// Package jit translates the register code of hot functions to machine code, and runs it.
// A Go switch cannot do an op in less than about 2.4 ns, and machine code takes under 1.
//
// The machine code for an op either does exactly what the engine's dispatch loop would, steps
// included, or stops before the op having changed nothing. Between ops, all that it keeps is copies
// of what the frame holds. So no result depends on whether it ran.
//
// Go's runtime knows nothing of this code. It cannot be preempted, so it returns when its fuel is
// spent. It does not use the stack. And it has no write barrier, so it stores and overwrites only
// pointers that something else keeps alive.
//
// The translation is written once, for the instructions of package asm. To add an architecture,
// implement [asm.Assembler] and add a host file like host_amd64.go.
package jit

import (
	"errors"
	"math"
	"os"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// maxCode bounds the bytes of machine code. Past it, the dispatch loop does all the work.
const maxCode = 64 << 20

// A Tier makes and runs the machine code of one evaluation. The zero Tier is off.
type Tier struct {
	// Room is how many more bytes of code may be made.
	Room int

	layout *ir.Layout
	target arith.Target
}

// NewTier returns a tier that is on if this build supports machine code.
func NewTier(layout *ir.Layout, target arith.Target) Tier {
	if !Supported {
		return Tier{}
	}
	return Tier{Room: maxCode, layout: layout, target: target}
}

// IsOn reports whether [Tier.Run] may be called.
func (t *Tier) IsOn() bool { return t.Room > 0 }

// Run runs machine code from the top frame's op up to one that it does not cover. If the function
// has none, it only counts the op towards translating it.
func (t *Tier) Run(s *runstate.State) {
	f := s.Top()
	fn := f.Fn
	if fn.Entry == 0 {
		if fn.Heat++; fn.Heat > watchFrom {
			notePages(f, s.Memory)
		}
		if !isHot(fn) || t.Translate(fn, s.Memory) != nil {
			return
		}
	}
	if fn.Offsets[f.PC] < 0 {
		return
	}
	s.Fuel = run(fn.Start, fn.Start+uintptr(fn.Offsets[f.PC]),
		unsafe.Pointer(s), unsafe.Pointer(f.First), unsafe.Pointer(f), unsafe.Pointer(s.Memory), s.Fuel)
}

// watchFrom is the heat from which a function's accesses are watched. Most never get that far.
const watchFrom = 200

// notePages records the kind of object that the present op accesses through a variable pointer, if it does.
func notePages(f *runstate.Frame, m *memory.Memory) {
	fn := f.Fn
	op := &fn.Code[f.PC]
	if op.Code < regcode.Load || op.Code > regcode.StoreIndex || op.A.Slot() >= fn.FirstConstant {
		return
	}
	o := m.Object(f.Regs()[op.A.Slot()].Tag)
	if o == nil {
		return
	}
	if fn.PageVotes == nil {
		fn.PageVotes = make([]int8, len(fn.Code))
	}
	if fn.PageVotes[f.PC] = -1; o.Region() == memory.Static || o.Size() > memlayout.MaxPacked {
		fn.PageVotes[f.PC] = 1
	}
}

var errTooLarge = errors.New("the machine code is too large")

// Translate verifies fn and gives it machine code that works on one memory. After an error fn is
// left to the dispatch loop, and if there is no room or the host forbids machine code, so is all else.
func (t *Tier) Translate(fn *runstate.Function, m *memory.Memory) error {
	fn.Heat = math.MinInt // so that a failure is not repeated
	if err := fn.Verify(); err != nil {
		return err
	}
	tr := newTranslator(fn, t, m)
	if !tr.body(t.Room) {
		t.Room = 0
		return errTooLarge
	}
	text, ok := tr.Bytes()
	if !ok {
		return errTooLarge
	}
	code, err := asm.Load(text)
	if err != nil {
		t.Room = 0
		return err
	}
	t.Room -= max(len(text), os.Getpagesize())
	fn.MachineCode = runstate.MachineCode{
		Entry: code.Address(tr.Offset(tr.entry)), Start: code.Address(0), Offsets: make([]int32, len(fn.Code)),
		Owner: []any{code, tr.reached},
	}
	for pc, start := range tr.starts {
		if fn.Offsets[pc] = -1; tr.resumes[pc] {
			fn.Offsets[pc] = tr.Offset(start)
		}
	}
	return nil
}
