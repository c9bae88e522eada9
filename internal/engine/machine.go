package engine

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/jit"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// The parts of the running state that a machine's driver and its models see.
type (
	Value    = memory.Value // one word of a value
	Frame    = runstate.Frame
	Argument = runstate.Argument
)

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
	// AnySanitizer says that the link may add a sanitizer that the module is not compiled for.
	AnySanitizer bool
	// KeepRelaxed leaves for run time the roundings that fast-math flags let the compiler change.
	KeepRelaxed bool
	// FusesAnywhere says that the module is compiled with -ffp-contract=fast, which IR does not record.
	FusesAnywhere bool

	// Outside, if not nil, answers for other modules' code that may have run first.
	Outside Outside

	// Keep, if not nil, reports the defined functions whose calls the user wants left alone.
	Keep func(*ir.Global) bool

	// NoMachineCode leaves all the work to the dispatch loop. No result depends on it.
	NoMachineCode bool

	Trace io.Writer
	// Tick is called about every TickSteps steps with how many have run since the last call.
	Tick      func(m *Machine, steps uint64)
	TickSteps uint64
}

// A Machine evaluates one module. It is not safe for concurrent use.
//
// It runs instructions and calls. The parts that it embeds, each built on the next, do the rest:
// frameMaker enters functions, storage has the objects, calculator the pure instructions, addresses
// what can be said of pointers, and core the settings, the budget and the running state.
type Machine struct {
	frameMaker
	tier jit.Tier

	nesting      int // how many runs are in progress, each started by a model in the last
	invariants   []*memory.Object
	idleCalls    []*Call
	operands     [][]Value
	traced       *ir.Block
	owners       [Transient + 1]any // for each family, the allocator of the latest quick call to be linked
	tracksBlocks bool               // a sanitizer is to see each heap block allocated and freed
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
	m := &Machine{tracksBlocks: !config.Process && tracksBlocks(module)}
	m.core = core{
		State: runstate.State{
			Memory:   memory.New(memory.Config{PointerSize: l.PointerSize(), BigEndian: l.BigEndian, Limit: config.MaxMemory}),
			MaxDepth: int(min(max(config.MaxMemory/bytesPerFrame, 256), math.MaxInt32)),
		},
		Table:  shape.NewTable(l, m.Constant),
		Module: module, Layout: l, Target: target, Config: config, alwaysFlushes: target.FlushesSubnormals,
	}
	m.originIDs, m.intTypes = map[*ir.Inst]uint64{}, map[int]*ir.Type{}
	m.symbols, m.foreign = ir.NewTable[*symbol](module), map[string]*ir.Global{}
	m.labels, m.private = map[Label]*memory.Object{}, map[string]*memory.Object{}
	m.signatures = map[string]runstate.Signature{}
	m.maxObject = lowBits(l.PointerBits(0)) >> 1
	m.fillFromModel = m.initializeModel
	m.SetBudget(DefaultMaxSteps)
	if config.Trace != nil {
		m.observer = m.trace
	} else if !config.NoMachineCode {
		m.tier = jit.NewTier(l, target)
	}
	return m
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
	for len(m.Calls) > m.Floor {
		if m.Fuel < 0 {
			if err := m.refuel(); err != nil {
				return err
			}
		}
		if m.advance(); m.Fuel < 0 {
			continue
		}
		if err := m.step(m.Top()); err != nil {
			return err
		}
	}
	return nil
}

// Start pushes a frame for a function that has a body, without running it.
func (m *Machine) Start(fn *ir.Global, args ...Value) error {
	address, err := m.Address(fn)
	if err != nil {
		return err
	}
	s, err := m.callee(address)
	if err != nil {
		return err
	}
	if s.definition == nil {
		return m.refuseCall(s)
	}
	m.Events++
	return m.enterWith(s, args)
}
