package engine

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/jit/amd64"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// Value is one word of a value.
type Value = memory.Value

// Config sets up a [Machine].
type Config struct {
	Models    Models
	Libraries []*ir.Module // bodies and constants for what the module only declares
	MaxMemory uint64       // 0 means DefaultMaxMemory

	// WholeProgram says that no other module defines or changes this one's symbols.
	WholeProgram bool
	// Process makes the machine the whole process, as for `globalopt run`: objects have
	// addresses, and volatile, thread-local and weak variables are ordinary memory.
	Process bool

	// AnyLink leaves for run time the results that flush-to-zero would change, where a link can turn it on.
	AnyLink bool
	// KeepRelaxed leaves for run time the roundings that fast-math flags let the compiler change.
	KeepRelaxed bool
	// FusesAnywhere says that the module is compiled with -ffp-contract=fast, which IR does not record.
	FusesAnywhere bool

	// Outside, if not nil, answers for other modules' code that may have run first.
	Outside Outside

	// Keep, if not nil, reports the defined functions whose calls the user wants left alone.
	Keep func(*ir.Global) bool

	Trace io.Writer
	// Tick is called about every TickSteps steps with how many have run since the last call.
	Tick      func(m *Machine, steps uint64)
	TickSteps uint64
}

// An Environment says what kept code may have done to the process.
type Environment struct {
	LocaleUnknown   bool
	RoundingUnknown bool // and so is whether subnormals are flushed, which the same register says
	Threads         bool // other threads may be running
}

// A Machine evaluates one module. It is not safe for concurrent use.
type Machine struct {
	Module *ir.Module
	Layout *ir.Layout
	Memory *memory.Memory
	Target arith.Target
	Config Config

	progress
	frames    []Frame
	floor     int // frames below this belong to a model's caller
	nesting   int
	maxDepth  int
	floatGate memory.Tag // non-zero sends float opcodes to the general path
	stopAt    uint64     // the event before which Resume returns ErrBreak
	budget    budget
	survey    survey
	lastTick  uint64
	torn      bool
	codeRoom  int // bytes left for machine code; with none, it is not used
	done      func() error
	results   []Value

	alwaysFlushes bool // the module itself says that subnormals may be flushed
	tracksBlocks  bool // a sanitizer is to see each heap block allocated and freed

	env        Environment
	invariants []*memory.Object
	symbols    *ir.Table[*symbol]
	foreign    map[string]*ir.Global
	labels     map[Label]*memory.Object
	private    map[string]*memory.Object
	shapes     map[*ir.Type]*Shape
	derived    derivedTable
	intTypes   map[int]*ir.Type
	addresses  addressSpace
	errno      *memory.Object
	origins    []Location    // where each poison value arose
	apart      [2]memory.Tag // the latest two static objects that areInside found apart, for machine code
	originIDs  map[*ir.Inst]uint64

	registerBytes uint64
	idleCalls     []*Call
	scratch       []Value
	words         []uint64
	operands      [][]Value
	traced        *ir.Block
	picks         []pick
	unflagged     ir.Inst
}

// progress is the part of the machine, frames apart, that a checkpoint restores.
type progress struct {
	granted  uint64 // steps handed to the dispatch loop; the fuel is what it has not used
	fuel     int64
	effort   uint64
	events   uint64
	holds    int
	heldAt   uint64
	allocas  []*memory.Object
	rootCall uint64 // the outermost model call in progress
}

// NewMachine returns a machine whose memory holds the module's initializers, with DefaultMaxSteps to spend.
func NewMachine(module *ir.Module, config Config) *Machine {
	if config.MaxMemory == 0 {
		config.MaxMemory = DefaultMaxMemory
	}
	if config.TickSteps == 0 {
		config.TickSteps = 1 << 22
	}
	l, target := module.Layout, arith.TargetOf(module)
	target.LinkMayFlush = config.AnyLink && target.HasFlushStartup()
	if config.Outside != nil {
		target.IsFlushTested = func() bool { return config.Outside.Holds(Subnormals) }
	}
	target.FusesAnywhere = config.FusesAnywhere
	target.FlagsRead = target.FlagsRead && !config.Process
	m := &Machine{
		Module: module, Layout: l, Target: target, Config: config, alwaysFlushes: target.FlushesSubnormals,
		tracksBlocks: !config.Process && tracksBlocks(module),
		Memory:       memory.New(memory.Config{PointerSize: l.PointerSize(), BigEndian: l.BigEndian, Limit: config.MaxMemory}),
		maxDepth:     int(min(max(config.MaxMemory/bytesPerFrame, 256), math.MaxInt32)),
		symbols:      ir.NewTable[*symbol](module),
		foreign:      map[string]*ir.Global{},
		labels:       map[Label]*memory.Object{},
		private:      map[string]*memory.Object{},
		shapes:       map[*ir.Type]*Shape{},
		originIDs:    map[*ir.Inst]uint64{},
		intTypes:     map[int]*ir.Type{},
	}
	m.SetBudget(DefaultMaxSteps)
	if amd64.Supported && config.Trace == nil {
		m.codeRoom = maxMachineCode
	}
	return m
}

// Environment returns what kept code may have done so far.
func (m *Machine) Environment() Environment { return m.env }

// SetEnvironment records what kept code may have done. A rollback undoes it.
func (m *Machine) SetEnvironment(env Environment) {
	if old := m.env; env != old {
		m.setEnvironment(env)
		for key, o := range m.private {
			if env.LocaleUnknown && strings.HasPrefix(key, LocalePrefix) {
				m.Memory.SetAccess(o, memory.Shared)
			}
		}
		m.Memory.OnRollback(func() { m.setEnvironment(old) })
	}
}

func (m *Machine) setEnvironment(env Environment) {
	m.env, m.floatGate = env, 0
	m.Target.FlushesSubnormals = m.alwaysFlushes || env.RoundingUnknown
	if env.RoundingUnknown {
		m.floatGate = 1
	}
}

// Invariants returns the variables that llvm.invariant.start has covered whole.
func (m *Machine) Invariants() []*memory.Object { return m.invariants }

// Call runs a function to its end and returns the words of its result. The error is a [*Refusal]
// with its stack, an [*ir.Error], the context's, or what a model gave [Call.Halt]. Memory is not
// rolled back: that is the caller's choice.
func (m *Machine) Call(ctx context.Context, fn *ir.Global, args ...Value) ([]Value, error) {
	address, err := m.Address(fn)
	if err != nil {
		return nil, err
	}
	return m.CallPointer(ctx, address, args...)
}

// CallPointer is [Machine.Call] through a function pointer.
func (m *Machine) CallPointer(ctx context.Context, fn Value, args ...Value) ([]Value, error) {
	m.done = ctx.Err
	results, err := m.invoke(fn, args)
	return slices.Clone(results), err
}

// The errors with which [Machine.Resume] pauses.
var (
	ErrBreak   = errors.New("reached the requested event")
	ErrWatched = errors.New("a watched frame is about to return")
)

// Resume runs until the stack is empty, or returns an error with the machine stopped at an instruction.
func (m *Machine) Resume(ctx context.Context) error {
	m.done = ctx.Err
	return m.run()
}

// Step runs one instruction. A call enters its callee.
func (m *Machine) Step(ctx context.Context) error {
	m.done = ctx.Err
	return m.step(m.Top())
}

func (m *Machine) run() error {
	for len(m.frames) > m.floor {
		if m.fuel < 0 {
			if err := m.refuel(); err != nil {
				return err
			}
		}
		if m.advance(); m.fuel < 0 {
			continue
		}
		if err := m.step(m.Top()); err != nil {
			return err
		}
	}
	return nil
}

// Describe gives r the present call stack, unless it has one.
func (m *Machine) Describe(r *Refusal) *Refusal {
	const shown = 64 // an endless recursion must not flood the report
	if r.Stack == nil {
		r.Stack = m.Stack(shown)
	}
	return r
}

// Stack returns up to limit running instructions, innermost first. The outermost is always there.
func (m *Machine) Stack(limit int) []Location {
	var stack []Location
	for i := len(m.frames) - 1; i >= 0; i-- {
		if len(stack) == limit-1 {
			i = 0
		}
		stack = append(stack, Location{Func: m.frames[i].Func(), Inst: m.frames[i].Inst()})
	}
	return stack
}
