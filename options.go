package globalopt

import (
	"fmt"
	"io"
	"path"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/models/host"
)

// Options adjust a fold. The zero value is right for one module of an ordinary program.
// A call does not modify its options, so goroutines may share them.
type Options struct {
	Heap Heap
	Math Math

	// WholeProgram promises that the module is all of the program but for system libraries.
	WholeProgram bool
	// RunsFirst promises that no other module's constructor runs before this module's have all run.
	RunsFirst bool
	// StrictOrder folds only state that no other module can reach, so that not even a variable
	// that is read before its initialization shows a change. It overrides RunsFirst.
	StrictOrder bool
	// NoExit promises that the program never exits, so exit handlers are not registered.
	NoExit bool
	// NoFirstUse leaves alone the function-local statics that start-up code does not use.
	NoFirstUse bool

	// Entries names initializer functions to fold besides the module's constructors.
	Entries []string
	// Keep lists the variables and functions to leave alone, as [path.Match] patterns that match
	// a linkage name or a demangled one.
	Keep []string
	// Libraries supply bodies for functions that the module only declares.
	Libraries []Source
	// Host supplies declared functions in Go, by their names without the @. Each must do just what the
	// real function would, and depend only on its arguments and on memory: folding may run a call
	// several times, and may leave it for run time after all. An error from one is the fold's.
	Host map[string]evaluator.HostFunc
	// Build is for a compiler driver.
	Build Build

	// MaxSteps and MaxMemory bound the instructions evaluated and the bytes used for it; 0 means
	// the default. Code that exceeds a budget is kept.
	MaxSteps, MaxMemory uint64
	// MaxGrowth bounds the bytes of data that one constructor may add. At 0 the bound is in
	// proportion to the steps saved; below 0 there is none.
	MaxGrowth int64
	// NoMachineCode evaluates without generating machine code, for a host that should not run any.
	// Heavy code takes up to four times as long. No result depends on it.
	NoMachineCode bool

	// Trace, if not nil, receives each block and instruction with its value, for people to read.
	Trace io.Writer
	// Profile, if not nil, receives a pprof profile of the evaluated steps.
	Profile io.Writer
	// Progress, if not nil, is called every few million steps, on the calling goroutine.
	Progress func(constructor string, steps uint64)
}

// The budgets that a zero in [Options] stands for.
const (
	DefaultMaxSteps  = pass.DefaultMaxSteps
	DefaultMaxMemory = pass.DefaultMaxMemory
)

// A Heap says how the heap blocks that outlive start-up are kept.
type Heap int

const (
	// HeapRebuild makes data of a block that is never freed. Any other is allocated and copied at
	// start-up, which is right under any allocator.
	HeapRebuild Heap = iota
	// HeapStatic makes data of every block, and adds allocator hooks that make freeing one safe.
	HeapStatic
)

// A Math says what becomes of sin, exp, pow and their kin, whose last bit depends on the libm.
type Math int

const (
	// MathKeep leaves them for run time.
	MathKeep Math = iota
	// MathRounded folds them to the correctly rounded result.
	MathRounded
)

func (o *Options) check() error {
	if o.Heap != HeapRebuild && o.Heap != HeapStatic {
		return fmt.Errorf("globalopt: Options.Heap has the unknown value %d", o.Heap)
	}
	if o.Math != MathKeep && o.Math != MathRounded {
		return fmt.Errorf("globalopt: Options.Math has the unknown value %d", o.Math)
	}
	for _, pattern := range o.Keep {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("globalopt: Options.Keep has %q: %w", pattern, err)
		}
	}
	return nil
}

func (o *Options) forPass(m *ir.Module) (pass.Options, error) {
	p := pass.Options{
		StaticHeap:    o.Heap == HeapStatic,
		RoundedMath:   o.Math == MathRounded,
		WholeProgram:  o.WholeProgram,
		StrictOrder:   o.StrictOrder,
		RunsFirst:     o.RunsFirst,
		NoExit:        o.NoExit,
		NoFirstUse:    o.NoFirstUse,
		Entries:       o.Build.entriesOf(m, o.Entries),
		FromSource:    o.Build.FromSource,
		StaysListed:   o.Build.StaysListed,
		Linked:        o.Build.Linked,
		Unoptimized:   o.Build.Unoptimized,
		Neighbours:    (*pass.Neighbours)(o.Build.Neighbours),
		FusesAnywhere: o.Build.FusesAnywhere,
		Constants:     o.Build.Constants,
		Keep:          o.Keep,
		MaxSteps:      o.MaxSteps,
		MaxMemory:     o.MaxMemory,
		MaxGrowth:     o.MaxGrowth,
		NoMachineCode: o.NoMachineCode,
		Trace:         o.Trace,
	}
	if len(o.Host) > 0 {
		p.Host = host.Models(o.Host, func(call *host.Call) *evaluator.HostCall { return (*evaluator.HostCall)(call) })
	}
	if o.Progress != nil {
		p.Progress = func(constructor *ir.Global, steps uint64) { o.Progress(symbol.Name(constructor.Name), steps) }
	}
	for _, library := range o.Libraries {
		f, err := library.parse()
		if err != nil {
			return p, err
		}
		p.Libraries = append(p.Libraries, f.Module)
	}
	return p, nil
}
