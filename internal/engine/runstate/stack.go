package runstate

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// Frames returns the stack, outermost first.
func (s *State) Frames() []Frame { return s.Calls }

// Top returns the innermost frame.
func (s *State) Top() *Frame { return &s.Calls[len(s.Calls)-1] }

// Activate pushes a frame. The stack must have room for it, and the function idle registers.
func (s *State) Activate(fn *Function) {
	s.Calls = s.Calls[:len(s.Calls)+1]
	f := s.Top()
	f.Event, f.Watch, f.PC, f.Allocas, f.Entered = s.Events, false, 0, len(s.Allocas), s.Charged()
	f.Fn, f.First, f.ReturnTo = fn, fn.Pool[fn.Active], 0 // Variadic is set by the one path that can need it
	fn.Active++
	s.Fuel -= int64(fn.Blocks[0].Cost)
}

// Pop removes the top frame and frees its stack objects.
func (s *State) Pop() {
	f := s.Top()
	if len(s.Allocas) > f.Allocas {
		s.ReleaseStack(f.Allocas)
	}
	f.Fn.Active--
	s.Calls = s.Calls[:len(s.Calls)-1]
}

// ReleaseStack frees all but the oldest height stack objects, newest first.
func (s *State) ReleaseStack(height int) {
	for _, o := range slices.Backward(s.Allocas[height:]) {
		s.Memory.Free(o)
	}
	s.Allocas = s.Allocas[:height]
}

// Abandon pops every frame.
func (s *State) Abandon() { s.AbandonTo(0) }

// AbandonTo pops frames until depth are left, and takes back the steps that they did not run.
func (s *State) AbandonTo(depth int) {
	for len(s.Calls) > depth {
		s.Fuel += int64(s.Top().prepaid())
		s.Pop()
	}
}

// Skip moves past the present instruction, whose result the caller has set.
// An invoke goes to its normal destination.
func (s *State) Skip() {
	f := s.Top()
	f.PC = f.Fn.Values[f.Inst().ID].Next
}

// Jump moves the top frame to the start of a block, whose phis the caller has set.
func (s *State) Jump(to *ir.Block) {
	f := s.Top()
	s.Fuel += f.unused() - int64(f.Fn.Blocks[to.Index].Cost)
	f.PC = f.Fn.Blocks[to.Index].Start
}

// Follow takes an edge, assigning its phis in parallel.
func (s *State) Follow(f *Frame, from, to *ir.Block) {
	phis, incoming := cfg.Phis(to), s.scratch[:0]
	for _, phi := range phis {
		incoming = append(incoming, f.Operand(phi, cfg.Incoming(phi, from))...)
		s.Exert(uint64(len(phi.Args)))
	}
	s.scratch = incoming
	for _, phi := range phis {
		incoming = incoming[copy(f.Result(phi), incoming):]
	}
	s.Jump(to)
}

// Return pops the top frame and hands its result to the caller.
func (s *State) Return(result []Value) {
	s.Results = append(s.Results[:0], result...)
	s.Fuel += s.Top().unused()
	s.Pop()
	if len(s.Calls) > s.Floor {
		caller := s.Top()
		copy(caller.Result(caller.Inst()), s.Results)
		s.Skip()
	}
}
