// Package machine runs Go code on the engine: it is the part of Go's runtime that start-up needs.
//
// Every heap object records its Go type in an [Allocation], so that it can be written out as
// data that the collector understands. A map is a one-byte object, whose access level stands for
// the whole map, and a [Map] that lists its entries.
package machine

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// An Allocation is the Owner of a heap object other than a map.
type Allocation struct {
	Elem    types.Type    // the object is an array of these
	Closure *ssa.Function // whose captures it holds, if it is a closure
	Route   source.Route  // by which that was made, if its name depends on it
	IsEntry bool          // of a map
}

// A Machine holds the memory of one program.
type Machine struct {
	*lower.Module
	gc.Allocator
	Memory *memory.Memory

	engine  *engine.Machine
	typeIDs map[types.Type]uint64
	bytes   *Allocation

	running    Task
	run        stretch
	watcher    watcher
	pools      pools
	unwindings []unwinding // outermost first
	guess      Guess
	doubts     doubts
	maps       *mapState
	build      func(Builder) error
}

// A Task is an initializer to run.
type Task struct {
	*source.Initializer
	// Unset lists those of its variables that it may set. Until it does they cannot be read, since
	// the compiler may have laid out any part of their values.
	Unset    []*memory.Object
	MaxSteps uint64

	assumed       []*memory.Object // the variables that a first use may set
	estimating    bool
	externalCalls int // so far, in an estimate
}

// New returns a machine in which only static values are set. maxMemory is its budget in bytes.
// It refuses to call the functions for which keep holds.
func New(p *source.Program, maxMemory uint64, keep func(types.Object) bool) (*Machine, error) {
	module, err := lower.New(p)
	if err != nil {
		return nil, err
	}
	m := &Machine{Module: module, typeIDs: map[types.Type]uint64{}, bytes: &Allocation{Elem: types.Typ[types.Byte]}}
	m.Allocator = gc.Allocator{PointerSize: uint64(m.Word)}
	m.engine = engine.NewMachine(module.Module, engine.Config{Models: m.model, MaxMemory: maxMemory, Keep: func(g *ir.Global) bool {
		code, ok := m.Meaning(g).(lower.Code)
		return ok && keep(code.Object())
	}})
	m.Memory, m.maps = m.engine.Memory, &mapState{Machine: m}
	return m, nil
}

// Run runs an initializer and returns how many steps it took. If it cannot be run ahead of time,
// the error is an [*engine.Refusal].
func (m *Machine) Run(ctx context.Context, in Task, guess Guess) (uint64, error) {
	_, steps, err := m.call(ctx, lower.Code{Function: in.Func}, in, guess)
	return steps, err
}

func (m *Machine) call(ctx context.Context, code lower.Meaning, in Task, guess Guess) (results []memory.Value, steps uint64, err error) {
	m.running, m.guess, m.unwindings = in, guess, nil
	m.doubts = doubts{counts: map[token.Pos]int{}, origins: map[memory.Tag][]choice{}, opened: map[opening]bool{}}
	m.watcher, m.pools = watcher{memory: m.Memory}, pools{byAddress: map[memory.Value]*pool{}}
	m.run = m.watcher.begin()
	m.maps.reset()
	m.engine.SetBudget(in.MaxSteps)
	m.engine.AllowEffort(2 * in.MaxSteps) // every allocation and map operation is a model's call
	before := m.engine.Steps()
	results, err = m.engine.Call(ctx, m.Global(code), memory.Value{})
	m.reopen(err)
	if refusal, ok := errors.AsType[*engine.Refusal](err); ok && refusal.Reason == report.Exception {
		refusal.Reason, refusal.Detail = report.Panic, lower.CallsPanic
	}
	if invalid, ok := errors.AsType[*ir.Error](err); ok {
		err = engine.Refuse(report.InternalError, "%v", invalid)
	}
	return results, m.engine.Steps() - before, err
}

// Written returns the objects that the last run has written, of those that are older than it.
func (m *Machine) Written() []*memory.Object { return m.watcher.written(m.run) }

// IsNew reports whether the last run has made an object on the heap.
func (m *Machine) IsNew(o *memory.Object) bool { return o.Born() >= m.run.start }

func (m *Machine) initialize(c *engine.Call) {
	if o := c.Object(c.Arg(0)); o.Access() != memory.Open && slices.Contains(m.running.Unset, o) {
		m.Memory.SetAccess(o, memory.Open)
	}
}

// Variable returns the object of a package-level variable.
func (m *Machine) Variable(v *types.Var) *memory.Object { return m.Object(lower.Variable{Var: v}) }

// Object returns the one that has a meaning.
func (m *Machine) Object(meaning lower.Meaning) *memory.Object {
	return m.engine.Object(m.Global(meaning))
}

// Literal returns the object that has a [lower.Literal.Path] in the static value of a variable, or nil.
func (m *Machine) Literal(owner *types.Var, path string) *memory.Object {
	if path == "" {
		return m.Variable(owner)
	}
	holder := m.Literal(owner, path[:strings.LastIndexByte(path, '/')])
	if holder == nil {
		return nil
	} else if _, err := m.Memory.Snapshot(holder); err != nil { // which declares the literals that it points to
		return nil
	}
	if literal, ok := m.FindLiteral(owner, path); ok {
		return m.Object(literal)
	}
	return nil
}

// MeaningOf returns what an object that is not on the heap stands for, or nil.
func (m *Machine) MeaningOf(o *memory.Object) lower.Meaning {
	if o == nil {
		return nil
	}
	g, _ := o.Owner.(*ir.Global)
	return m.Meaning(g)
}

// TypeOf returns the type of an object's contents, or nil if it is not an ordinary Go value.
func (m *Machine) TypeOf(o *memory.Object) types.Type {
	if a, ok := o.Owner.(*Allocation); ok {
		if count := int64(o.Size()) / m.Size(a.Elem); count != 1 {
			return types.NewArray(a.Elem, count)
		}
		return a.Elem
	}
	switch meaning := m.MeaningOf(o).(type) {
	case lower.Variable:
		return meaning.Type()
	case lower.Literal:
		return meaning.Type
	}
	return nil
}

func (m *Machine) address(meaning lower.Meaning) memory.Value { return m.Object(meaning).Pointer() }

func (m *Machine) model(g *ir.Global) *engine.Model {
	in, ok := m.Meaning(g).(lower.Intrinsic)
	if !ok {
		return nil
	} else if in.Op == lower.Personality {
		return &engine.Model{Catches: func(*engine.Call, memory.Value, memory.Value) bool { return true }}
	}
	for _, family := range []func(lower.Intrinsic) func(*engine.Call){m.memoryModel, m.stringModel, m.maps.model, m.typeModel, m.reflectionModel, m.poolModel, m.panicModel} {
		if eval := family(in); eval != nil {
			return &engine.Model{Eval: eval}
		}
	}
	return &engine.Model{Eval: func(c *engine.Call) { m.refuse(c, in) }}
}

func truth(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
