// Package pass folds a parsed module: it evaluates, weighs the result, and rewrites.
package pass

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/neverfreed"
	"github.com/globalopt/globalopt/internal/llvm/partial"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/rewrite"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/models/goruntime"
)

// The default budgets.
const (
	DefaultMaxSteps  = engine.DefaultMaxSteps
	DefaultMaxMemory = engine.DefaultMaxMemory
)

// Options control a pass. The zero value is the default of each.
type Options struct {
	Entries   []string
	Keep      []string // patterns, as for path.Match, on mangled or demangled names
	Libraries []*ir.Module
	Host      engine.Models // the user's own models, which come first; may be nil

	StaticHeap   bool
	RoundedMath  bool
	StrictOrder  bool
	RunsFirst    bool
	WholeProgram bool
	NoExit       bool
	NoFirstUse   bool

	// FromSource says that the module is C or C++ as clang's front end left it.
	FromSource bool
	// StaysListed is not nil if a link will merge the output; see [rewrite.Options].
	StaysListed func(constructor string) bool
	// Linked says that the module is a linker's merge of such modules, which may each have been folded.
	Linked bool
	// Unoptimized says that this link runs no optimizer.
	Unoptimized bool
	// Neighbours, if not nil, says what else is in that link.
	Neighbours *Neighbours
	// FusesAnywhere says that the output is compiled with -ffp-contract=fast.
	FusesAnywhere bool

	// Constants names C++ variables that only their constructors and destructors may change.
	Constants []string

	MaxSteps  uint64
	MaxMemory uint64
	MaxGrowth int64 // bytes for each constructor; 0 is in proportion to its work, negative is no limit

	NoMachineCode bool

	Trace    io.Writer
	Progress func(constructor *ir.Global, steps uint64)
	Sample   func(stack []engine.Location, steps uint64)
}

// A Result is a folded module and how it came about.
type Result struct {
	Plan   *plan.Plan
	Output *rewrite.Result
	// BytesAdded is how much initialized data each variable adds to the executable, with the
	// blocks and made-up variables that it is the first to lead to.
	BytesAdded *ir.Table[int64]
	FirstUses  []FirstUse
}

// Run folds f's module. The error is an [*ir.Error], the context's, or names a bad option.
func Run(ctx context.Context, f *irtext.File, o Options) (*Result, error) {
	goruntime.Prepare(f.Module)
	if o.Linked {
		resume(f.Module)
		o.Neighbours.privatize(f.Module)
	}
	options, err := o.forEvaluation(f)
	if err != nil {
		return nil, err
	}
	staticHeap := o.StaticHeap && rewrite.AllowsStaticHeap(f.Module)
	p, shares, err := evaluateAndWeigh(ctx, f.Module, o, options, staticHeap)
	if err != nil {
		return nil, err
	}
	var firstUses []FirstUse
	if !o.NoFirstUse {
		if firstUses, err = o.addFirstUses(ctx, p, options, staticHeap); err != nil {
			return nil, err
		}
	}
	output, err := rewrite.Apply(f, p, rewrite.Options{
		StaticHeap: o.StaticHeap, MayFoldAgain: o.FromSource, StaysListed: o.StaysListed, Linked: o.Linked,
	})
	if err != nil {
		return nil, err
	}
	for _, v := range p.Variables {
		if v.State != plan.VariableKept && rebuildCost(shares.blocks[v.Global]) > 0 {
			v.State = plan.VariableRebuilt
		}
	}
	return &Result{Plan: p, Output: output, BytesAdded: shares.bytesAdded, FirstUses: firstUses}, nil
}

// evaluateAndWeigh evaluates until no part of the plan costs more than it saves. Each round sets more aside.
func evaluateAndWeigh(ctx context.Context, module *ir.Module, o Options, options partial.Options, staticHeap bool) (*plan.Plan, *shares, error) {
	const patience = 8
	if staticHeap {
		options.Blocks = partial.AllStatic
	}
	var err error
	if options.Idle, err = neverfreed.LikelyIdle(module, options.Engine, options.Constants); err != nil {
		return nil, nil, err
	}
	for round := 1; ; round++ {
		p, err := evaluateAndProve(ctx, module, options)
		if err == nil && !staticHeap {
			err = neverfreed.MarkStatic(p, options.Engine)
		}
		if err != nil {
			return nil, nil, err
		}
		if !staticHeap && slices.ContainsFunc(p.Blocks, func(b *plan.Block) bool { return b.Early && !b.Static }) {
			options.Blocks = partial.Rebuilt
			continue
		}
		shares := shareOut(p)
		vetoes := o.weigh(p, shares, staticHeap)
		if len(vetoes) == 0 {
			return p, shares, nil
		}
		for _, v := range vetoes {
			if options.Keep[v.subject] != nil || round >= patience {
				v.subject = v.constructor.Func
			}
			options.Keep[v.subject] = v.reason
		}
	}
}

// evaluateAndProve evaluates until the plan leaves out no destructor that is needed, and marks what is only read.
func evaluateAndProve(ctx context.Context, module *ir.Module, options partial.Options) (*plan.Plan, error) {
	const patience = 3
	for round := 1; ; round++ {
		p, err := partial.Evaluate(ctx, module, options)
		if err != nil {
			return nil, err
		}
		needed := neverfreed.MarkReadOnly(ctx, p, options.Engine)
		if len(needed) == 0 {
			return p, nil
		}
		for _, variable := range needed {
			delete(options.Idle, variable)
		}
		if round == patience {
			clear(options.Idle)
		}
	}
}

func (o Options) forEvaluation(f *irtext.File) (partial.Options, error) {
	module := f.Module
	keep, err := requested(module, o.Keep)
	options := partial.Options{
		Engine: engine.Config{
			Models:        models.ForFolding(module, models.Options{RoundedMath: o.RoundedMath}),
			Libraries:     o.Libraries,
			MaxMemory:     o.MaxMemory,
			WholeProgram:  o.WholeProgram || goruntime.IsTinyGo(module),
			AnyLink:       !o.RunsFirst || arith.UsesFastMath(module),
			AnySanitizer:  !o.RunsFirst && !o.WholeProgram && !o.Linked,
			FusesAnywhere: o.FusesAnywhere,
			KeepRelaxed:   !o.RoundedMath,
			NoMachineCode: o.NoMachineCode,
			Trace:         o.Trace,
		},
		MaxSteps: o.MaxSteps, FromSource: o.FromSource || o.Linked, Linked: o.Linked, Undisturbed: o.Neighbours.undisturbed(),
		Unoptimized: o.Unoptimized, WillBeLinked: o.StaysListed != nil, GuardsArrays: !o.StaticHeap && o.Neighbours.leaveArraysTo(module),
		NoExit: o.NoExit, Keep: keep, Exhausted: partial.Exhausted{}, Copied: map[*ir.Global]*plan.Image{},
	}
	if o.StrictOrder {
		options.Order = partial.StrictOrder
	} else if o.RunsFirst {
		options.Order = partial.RunsFirst
	}
	if options.MaxSteps == 0 {
		options.MaxSteps = DefaultMaxSteps
	}
	if o.Host != nil {
		options.Engine.Models = engine.FirstOf(o.Host, options.Engine.Models)
	}
	options.Constants = map[*ir.Global]bool{}
	for _, name := range o.Constants {
		if g := module.Lookup(name); g != nil {
			options.Constants[g] = true
		}
	}
	o.observe(&options)
	seen := map[*ir.Global]bool{}
	for _, name := range o.Entries {
		g := module.Lookup(name)
		if g == nil || g.Kind != ir.Function || !g.Defined {
			return options, fmt.Errorf("the module defines no function %q to use as an entry", name)
		}
		if f.HasAddressedBlocks(g) {
			keep[g] = engine.Refuse(engine.Unsupported, "a blockaddress names a label of @%s", name)
		}
		if !seen[g] {
			seen[g], options.Entries = true, append(options.Entries, g)
		}
	}
	return options, err
}

func (o Options) observe(options *partial.Options) {
	if o.Progress == nil && o.Sample == nil {
		return
	}
	const progressSteps = 1 << 22
	var current *ir.Global
	var total uint64
	options.Started = func(g *ir.Global) { current, total = g, 0 }
	if o.Sample != nil {
		options.Engine.TickSteps = 97 // a prime, so that the samples do not fall in step with a loop
	}
	options.Engine.Tick = func(m *engine.Machine, steps uint64) {
		if o.Sample != nil {
			o.Sample(m.Stack(128), steps)
		}
		if total += steps; o.Progress != nil && total%progressSteps < steps {
			o.Progress(current, total)
		}
	}
}
