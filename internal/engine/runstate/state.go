// Package runstate holds the state of a running evaluation: its call stack and its counts.
//
// The general path, the dispatch loop and machine code all work on one [State], and between two
// ops none of them keeps anything elsewhere. So any of them can take over from another.
package runstate

import (
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// Value is what a register holds.
type Value = memory.Value

// State is all that running an op reads or changes.
type State struct {
	Progress
	Memory *memory.Memory

	Calls    []Frame // outermost first; its capacity is at most MaxDepth
	Floor    int     // how many frames belong to the caller of the present run, such as a model of qsort
	MaxDepth int
	Results  []Value // of the latest return on the general path
	StopAt   uint64  // the event before which the machine pauses

	// FloatGate is non-zero while float ops must take the general path. It is a tag so that one
	// test covers it and the operands' tags.
	FloatGate memory.Tag

	// Callees holds the functions that have been called through a pointer, by their objects' slots.
	Callees []*Function

	Native Native
	// Apart holds recent pairs of static objects that have a byte each and do not overlap, which
	// machine code cannot find out by itself.
	Apart [64][2]memory.Tag

	scratch []Value
}

// ApartEntry returns the place of a pair in [State.Apart].
func (s *State) ApartEntry(a, b memory.Tag) *[2]memory.Tag {
	return &s.Apart[(a+b<<3)>>memlayout.SlotShift%memory.Tag(len(s.Apart))]
}

// Native is what only machine code uses, and is valid while that runs.
type Native struct {
	LastFrame uintptr // the address of the last frame that Calls has room for

	// Copies of the memory's fields, which spare the code a register.
	Objects            uintptr
	ObjectCount, Epoch uint64

	// Arguments takes a call's to the callee. The first few go in the processor's registers instead.
	Arguments [regcode.MaxUnrolled]Value
}

// Progress is the part of the state, frames apart, that a checkpoint restores.
type Progress struct {
	Granted  uint64 // the count of steps at which Fuel reaches zero
	Fuel     int64  // steps that may run before the budget is looked at again
	Exerted  uint64 // effort
	Events   uint64
	Holds    int    // how many stretches that must fold whole are open
	HeldAt   uint64 // the call that began the outermost
	Allocas  []*memory.Object
	RootCall uint64 // the outermost model call in progress
}

// A Function is register code, with what running it has added.
type Function struct {
	regcode.Function
	Links []Link // for each call site

	// Each level of recursion keeps its registers, so a call neither allocates nor copies constants.
	Pool   []*Value // the first register of each
	Active int      // how many of them are in use

	// IsLinked says that a call site has this callee, so machine code may put it in a frame.
	IsLinked bool

	// Once it is in State.Callees, the tag of a pointer to it and its signature.
	Address   memory.Tag
	Signature Signature

	Notes   []Note // for each op; nil until the function is warm
	IsStale bool   // there are notes that its machine code does not cover
	Heat    int    // how many of its ops have run for want of machine code
	MachineCode
}

// A Link is the most recent callee of a call site.
type Link struct {
	Target Value
	Global *ir.Global // nil until the first call
	Fn     *Function  // nil for a model
	Direct bool       // the call needs nothing from the general path
	// Signature, unless 0, lets the site call any function in State.Callees that has the same.
	// Once set, it does not change.
	Signature Signature
	Quick     *Quick // the model's, if the call suits it
}

// A Signature is a number that functions share if they take and return the same words.
type Signature uint64

// MachineCode is a function's translation, or all zero.
type MachineCode struct {
	Entry   uintptr // where a call from machine code goes
	Start   uintptr // of the code
	Offsets []int32 // from there, where each op resumes, or -1 if the code cannot start there
	Owner   any     // keeps the code, and what it refers to, from the collector
}
