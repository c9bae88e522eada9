package engine

import (
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// core is what every part of a [Machine] works with.
type core struct {
	runstate.State
	*shape.Table
	Module *ir.Module
	Layout *ir.Layout
	Target arith.Target
	Config Config

	budget   budget
	survey   survey
	lastTick uint64
	done     func() error // the context's
	torn     bool

	observer        Observer // nil if there is none
	allocasInMemory bool

	signatures map[string]runstate.Signature

	locks []Lock

	env           Environment
	alwaysFlushes bool // the module itself says that subnormals may be flushed
}

// An Environment says what kept code may have done to the process.
type Environment struct {
	LocaleUnknown   bool
	RoundingUnknown bool // and so is whether subnormals are flushed, which the same register says
	Threads         bool // other threads may be running
}

// A Lock is one that evaluated code holds.
type Lock struct {
	Object memory.Tag // that it lies in
	Event  uint64     // of the call that took it
}

// Locks returns the locks that are held, oldest first. Each is one of the stretches that [Call.Hold] opens.
func (m *core) Locks() []Lock { return m.locks }

// Environment returns what kept code may have done so far.
func (m *core) Environment() Environment { return m.env }

func (m *core) setEnvironment(env Environment) {
	m.env, m.FloatGate = env, 0
	m.Target.FlushesSubnormals = m.alwaysFlushes || env.RoundingUnknown
	if env.RoundingUnknown {
		m.FloatGate = 1
	}
}

// Describe gives r the present call stack, unless it has one.
func (m *core) Describe(r *Refusal) *Refusal {
	const shown = 64 // an endless recursion must not flood the report
	if r.Stack == nil {
		r.Stack = m.Stack(shown)
	}
	return r
}

// Stack returns up to limit running instructions, innermost first. The outermost is always there.
func (m *core) Stack(limit int) []Location {
	var stack []Location
	for i := len(m.Calls) - 1; i >= 0; i-- {
		if len(stack) == limit-1 {
			i = 0
		}
		stack = append(stack, Location{Func: m.Calls[i].Func(), Inst: m.Calls[i].Inst()})
	}
	return stack
}

func (m *core) isClosed() bool { return m.Config.Process || m.Config.WholeProgram }

// GlobalAt returns the global that p points into, or nil.
func (m *core) GlobalAt(p Value) *ir.Global {
	if o := m.Memory.Object(p.Tag); o != nil {
		g, _ := o.Owner.(*ir.Global)
		return g
	}
	return nil
}
