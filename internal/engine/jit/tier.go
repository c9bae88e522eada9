// Package jit translates the register code of hot functions to machine code, and runs it.
// A Go switch cannot do an op in less than about 2.4 ns, and machine code takes under 1.
//
// The machine code for an op either does exactly what the engine's dispatch loop would, steps
// included, or stops before the op having changed nothing. Between ops, all that it keeps is copies
// of what the frame holds. So no result depends on whether it ran.
//
// Go's runtime knows nothing of this code. It cannot be preempted, so it returns when its fuel is
// spent. It keeps nothing on the stack. And it has no write barrier, so it stores and overwrites only
// pointers that something else keeps alive.
//
// An op's code covers the cases that the op has met, which [Tier.Run] notes.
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
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// maxCode bounds the bytes of machine code. Past it, the dispatch loop does all the work.
const maxCode = 64 << 20

// A Tier makes and runs the machine code of one evaluation. The zero Tier is off.
type Tier struct {
	// Room is how many more bytes of code may be made.
	Room int
	// Eager has functions translated at once, so that small tests reach the machine code.
	Eager bool

	layout *ir.Layout
	target arith.Target
}

// NewTier returns a tier that is on if this build supports machine code.
func NewTier(layout *ir.Layout, target arith.Target) Tier {
	if !Supported {
		return Tier{}
	}
	return Tier{Room: maxCode, Eager: eager, layout: layout, target: target}
}

// IsOn reports whether [Tier.Run] may be called.
func (t *Tier) IsOn() bool { return t.Room > 0 }

// Run runs machine code from the top frame's op, if it can start there, up to an op that it does
// not cover. The caller is to run that op. A function is translated once enough of its ops have been
// left to the caller, and again if they meet cases that its code does not cover.
func (t *Tier) Run(s *runstate.State) {
	f := s.Top()
	for {
		if fn := f.Fn; fn.Entry != 0 && fn.Offsets[f.PC] >= 0 {
			if f = resume(s, f); noteStop(f) {
				f.Fn.IsStale = true
			}
		}
		fn := f.Fn
		if (fn.Entry != 0 || fn.Heat > noteFrom || t.Eager) && note(f, s.Memory) {
			fn.IsStale = true
		}
		if fn.Entry != 0 && !fn.IsStale {
			return
		}
		if fn.Heat++; !t.isHot(fn) || t.Translate(fn, s.Memory) != nil {
			return
		}
	}
}

// noteFrom is the heat from which a function's ops are noted. Most never get that far.
const noteFrom = 200

// isHot reports whether a function has run for about as long as translating it would take.
func (t *Tier) isHot(fn *runstate.Function) bool {
	if t.Eager {
		return fn.Heat > 0 && (fn.Entry == 0 || fn.Heat > len(fn.Code)/16)
	}
	return fn.Heat > 1000+30*len(fn.Code)
}

// resume runs machine code, and returns the frame that is then on top.
func resume(s *runstate.State, f *runstate.Frame) *runstate.Frame {
	frames := s.Calls[:cap(s.Calls)]
	s.Native.LastFrame = uintptr(unsafe.Pointer(&frames[len(frames)-1]))
	var top uintptr
	s.Fuel, top = runCode(f.Fn.Start, f.Fn.Start+uintptr(f.Fn.Offsets[f.PC]),
		unsafe.Pointer(s), unsafe.Pointer(f.First), unsafe.Pointer(f), s.Fuel)
	s.Calls = s.Calls[:(top-uintptr(unsafe.Pointer(&frames[0])))/uintptr(frameSize)+1]
	return s.Top()
}

var errTooLarge = errors.New("the machine code is too large")

// Translate verifies fn and gives it machine code that works on one memory. After an error fn is
// left to the dispatch loop, and if there is no room or the host forbids machine code, so is all else.
func (t *Tier) Translate(fn *runstate.Function, m *memory.Memory) error {
	fn.Heat = math.MinInt // so that a failure is not repeated
	if err := fn.Verify(); err != nil {
		return err
	}
	if fn.Notes == nil {
		fn.Notes = make([]runstate.Note, len(fn.Code))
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
		Owner: []any{code, fn.Owner}, // a frame may yet return to the earlier code
	}
	fn.Heat, fn.IsStale = 0, false
	for pc, start := range tr.resumes {
		if fn.Offsets[pc] = -1; start != 0 {
			fn.Offsets[pc] = tr.Offset(start)
		}
	}
	return nil
}
