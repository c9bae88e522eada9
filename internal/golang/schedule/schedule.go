// Package schedule decides which of a Go program's initializers run ahead of time.
//
// It takes them in the order in which the program would. One either runs to its end, and its
// results become data, or is rolled back and kept. What kept code may read can no longer be written
// ahead of time, and what it may write can no longer be read, so none of it sees a value from its
// future or misses one from its past.
package schedule

import (
	"cmp"
	"context"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/effects"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/placement"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/golang/summary"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A Plan is the fate of each initializer, and the data that those which fold leave.
type Plan struct {
	Outcomes  []Outcome
	FirstUses []FirstUse
	*image.Image
	Code Code
	Tally
}

// An Outcome is the fate of one initializer.
type Outcome struct {
	*source.Initializer        // or its remainder, if only the operands fold
	Kept                *Cause // nil if it folds
	Saving
	// Left is about how many steps it takes if it is kept; see [Options.Estimate].
	Left uint64
	// Pieces are the outcomes of the parts of an init function, if some fold and some are kept.
	// Kept is then the cause of the first that is kept.
	Pieces []Outcome
	// LaidOut says that it is kept, but must not run: the compiler has made it data by inlining.
	LaidOut bool
	// Rebuilt counts the objects that it has made and that go back on the heap; 0 in a plan from source alone.
	Rebuilt int

	partly  bool // the compiler has laid out some of its value
	reached bool // earlier kept code, or code that is not Go, may use the variable
	inlined bool // its value may depend on whether the compiler inlines a call; see [source.Program.InlinesLiteral]
	crowded bool // see [source.Program.InlinesMoreApart]
	renamed bool // set apart, it would give a closure another name, for which the program may ask
}

// IsSplit reports whether some of the initializer folds, and some is kept.
func (o Outcome) IsSplit() bool { return o.Kept != nil && (o.Pieces != nil || o.Steps > 0) }

// A Saving is what folding has traded.
type Saving struct {
	Steps uint64 // that no longer run at start-up
	Bytes int64  // of data that the executable gains

	made []*memory.Object // the objects that it is the first to leave
}

type planner struct {
	*machine.Machine
	symbols    image.Symbols   // nil for a plan from source alone
	journal    *replay.Journal // nil for a plan that is only reported
	tally      Tally
	options    Options
	reader     *image.Reader
	analysis   *effects.Analysis
	code       *placement.Code            // of what that has reached; nil for a plan from source alone
	summaries  *summary.Shelf             // nil until start-up is planned, and without a journal
	onceCalls  []*ssa.Call                // of sync.Once.Do, in the code that may run
	sealed     map[*source.Package]string // why nothing in the package may change
	marks      map[*memory.Object]mark
	constants  map[*memory.Object]bool
	spared     []sparedError                      // see [planner.spare]
	isSpared   map[*memory.Object]bool            // nil once no error is
	allocated  map[*memory.Object]*source.Package // see [placement.Program]
	laidOut    map[*memory.Object]bool
	lazy       map[*memory.Object]*source.Initializer // see [planner.keep]
	keeping    *source.Initializer
	causes     map[*source.Initializer]*Cause // of those that are kept
	firstUses  []*machine.FirstUse
	ofFirstUse map[*memory.Object]bool // the objects that those have made
	changed    []*memory.Object        // variables and literals
	failure    error                   // of the analysis, which cannot go on without what it failed to read
}

// A Link is what a plan knows beyond the source.
type Link struct {
	Symbols image.Symbols // nil if nothing has been compiled
	Store   replay.Store  // nil for a plan that is only reported
	// Sealed says why no package may change, if so, as in "is built with -asan".
	Sealed string
}

// Make plans the start-up of the roots and all that they import.
func Make(ctx context.Context, program *source.Program, roots []*source.Package, link Link, options Options) (*Plan, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	order, hasTask := initOrder(roots, link.Symbols)
	sealed := map[*source.Package]string{}
	for _, pkg := range program.Packages {
		sealed[pkg] = cmp.Or(link.Sealed, sealReason(pkg))
	}
	var code Code
	for {
		p, plan, err := attempt(ctx, program, order, sealed, link, options.withDefaults())
		if err != nil {
			return nil, err
		}
		code.Starting = append(code.Starting, p.analysis.Functions()...)
		if plan.sealMore(sealed, hasTask) {
			p.noteEvaluated(&code)
			continue
		}
		if link.Symbols != nil || !options.NoFirstUse {
			if err := p.finish(ctx, plan, roots, order, link.Store); err != nil {
				return nil, err
			}
		}
		// Only the data tells which variables change, and a first use can bring in more by pointing to theirs.
		if err := p.place(plan, order, hasTask); err != nil {
			return nil, err
		}
		if p.noteEvaluated(&code); plan.sealMore(sealed, hasTask) {
			continue
		}
		if p.journal != nil {
			code.Running = p.analysis.Functions()
			plan.Code = code
		} else if options.Estimate {
			err = p.estimate(ctx, plan.Outcomes)
		}
		return plan, err
	}
}

// sealMore seals each package that the plan sets apart but must not, and reports whether there is one.
func (p *Plan) sealMore(sealed map[*source.Package]string, hasTask map[*source.Package]bool) (found bool) {
	for _, o := range p.Outcomes {
		if why := o.inseparable(hasTask[o.Package]); why != "" && p.SetsApart(o.Package) {
			sealed[o.Package], found = why, true
		}
	}
	return found
}

// inseparable returns why a kept initializer can run only as part of the compiler's own function
// for the package's variables, or "".
func (o Outcome) inseparable(hasTask bool) string {
	switch {
	case o.Kept == nil || o.LaidOut:
	case o.partly && (o.reached || o.Kept.usesOwn) || !hasTask:
		// The part that is laid out may share data that we replace. To set the variable anew mends
		// that, but it takes an init task, and would undo any earlier use.
		return "may use " + o.Name() + " before it is initialized"
	case o.inlined:
		return "sets " + o.Name() + " in an order that depends on inlining"
	case o.crowded:
		return "is so large that the capacity of a slice in " + o.Name() + " depends on where that is compiled"
	case o.renamed && o.Vars != nil:
		return "gives a closure of " + o.Name() + " a name that depends on inlining"
	case o.NumbersTypes:
		return "declares a type argument in the value of " + o.Name()
	}
	return ""
}

// SetsApart reports whether the kept initializers of a package's variables must run one by one.
// The compiler's function for them all serves only while none has folded and no variable has changed.
func (p *Plan) SetsApart(pkg *source.Package) bool {
	isVariable := func(o *image.Object) bool { return o.Class == image.Variable }
	return slices.ContainsFunc(p.Objects[pkg], isVariable) || slices.ContainsFunc(p.Outcomes, func(o Outcome) bool {
		return o.Package == pkg && o.Vars != nil && o.Kept == nil
	})
}

func sealReason(pkg *source.Package) string {
	switch {
	case pkg.UnderRuntime:
		return "is part of the runtime"
	case pkg.Whole:
		return "is compiled as it stands"
	}
	return ""
}

func attempt(ctx context.Context, program *source.Program, order []*source.Package, sealed map[*source.Package]string, link Link, options Options) (*planner, *Plan, error) {
	m, err := machine.New(program, options.MaxMemory, options.keeps)
	if err != nil {
		return nil, nil, err
	}
	symbols := link.Symbols
	p := &planner{
		Machine: m, options: options, symbols: symbols, sealed: sealed, lazy: map[*memory.Object]*source.Initializer{}, marks: map[*memory.Object]mark{},
		constants: map[*memory.Object]bool{}, allocated: map[*memory.Object]*source.Package{}, laidOut: map[*memory.Object]bool{},
		causes: map[*source.Initializer]*Cause{}, ofFirstUse: map[*memory.Object]bool{}, isSpared: map[*memory.Object]bool{},
	}
	p.reader, p.analysis = image.NewReader(m, symbols, p.replaceable), effects.New(program, p.touch)
	if symbols != nil {
		p.code = placement.NewCode(m.Module)
	}
	p.analysis.Overwrite, p.analysis.Recall = p.shareErrors, p.noteRunning
	if p.restrictVariables(); link.Store != nil {
		p.journal = replay.NewJournal(m, link.Store, sealed, options.MaxMemory)
	}
	plan := &Plan{Image: &image.Image{}}
	for _, pkg := range order {
		if !pkg.IsRuntime() {
			if err := p.start(ctx, pkg, plan); err != nil {
				return nil, nil, err
			}
		}
	}
	plan.Tally = p.tally
	return p, plan, nil
}

// start adds the outcomes of one package to a plan.
func (p *planner) start(ctx context.Context, pkg *source.Package, plan *Plan) error {
	var unpaired map[*source.Initializer]bool
	if p.symbols != nil && p.Program.AsksForNames && !pkg.Standard {
		_, unpaired = p.symbols.Twins(pkg, p.Program.MayInlineLate)
	}
	if p.journal != nil && len(pkg.Initializers) > 0 {
		p.journal.Begin(pkg)
		defer p.journal.End()
	}
	for _, in := range pkg.Initializers {
		outcome := p.compiledAs(in, p.symbols)
		outcome.renamed = unpaired[in]
		if err := p.decide(ctx, &outcome); err != nil {
			return err
		}
		if outcome.Kept == nil && p.symbols != nil {
			p.findLaidOut(in, p.symbols)
		}
		// A copy would go on pointing to the compiler's data for the original, which we may replace.
		outcome.LaidOut = outcome.LaidOut && outcome.Kept != nil && !p.Program.CopiesVariable(in)
		outcome.inlined = outcome.Kept != nil && p.dependsOnInlining(outcome.Initializer, outcome.Kept)
		outcome.crowded = outcome.Kept != nil && in.Vars != nil && p.Program.InlinesMoreApart(in)
		plan.Outcomes = append(plan.Outcomes, outcome)
	}
	p.findConstants(pkg)
	return nil
}

// compiledAs notes what the compiler has made of an initializer that we take to need code.
func (p *planner) compiledAs(in *source.Initializer, symbols image.Symbols) Outcome {
	if symbols == nil || len(in.Vars) != 1 || in.Vars[0].Name() == "_" {
		return Outcome{Initializer: in}
	}
	partly, wholly := symbols.LaidOut(in.Package, p.Program.SymbolOf(in.Vars[0]))
	_, reached := p.marks[p.Variable(in.Vars[0])]
	return Outcome{Initializer: in, LaidOut: wholly && in.CallOfConstants, partly: partly, reached: reached || !p.replaceable(in.Vars[0])}
}

func (p *planner) dependsOnInlining(in *source.Initializer, cause *Cause) bool {
	if cause.isPure { // its run has shown that the moment of each read does not matter
		return false
	}
	code := p.Program.Inlined(in)
	changes := func(v *types.Var) bool {
		return !p.Program.PackageOf(v).Standard && p.Variable(v).Access() == memory.Shared
	}
	leadsToChange := func(v *types.Var) bool {
		return changes(v) || !p.Program.PackageOf(v).Standard && p.marks[p.Variable(v)].beyond == memory.Shared
	}
	return code.Calls && (cause.Reason == report.EvaluationOrder || slices.ContainsFunc(code.Read, changes) ||
		code.Indirect && slices.ContainsFunc(code.Mentioned, leadsToChange))
}

func (p *planner) replaceable(v *types.Var) bool {
	return p.sealed[p.Program.PackageOf(v)] == "" && p.Program.Exposure(v) == source.Hidden && !p.options.keeps(v)
}

// decide folds an initializer, or as many of its parts as it can, and keeps the rest.
func (p *planner) decide(ctx context.Context, o *Outcome) (err error) {
	if why := p.sealed[o.Package]; why != "" {
		o.Kept = &Cause{Reason: report.SealedPackage, Detail: "the package " + why}
	} else if o.Kept = p.options.requested(o.Initializer); o.Kept == nil {
		if o.Saving, o.Kept, err = p.try(ctx, o.Initializer); o.Kept == nil {
			return err
		}
		if !o.renamed && p.Program.CanRunInParts(o.Initializer) {
			return p.decideParts(ctx, o)
		}
		if err := p.foldOperands(ctx, o); err != nil {
			return err
		}
	}
	p.causes[o.Initializer] = o.Kept
	return p.keep(o.Initializer)
}

// decideParts takes the parts of an init function that does not fold whole as initializers of their own.
func (p *planner) decideParts(ctx context.Context, o *Outcome) error {
	pieces := make([]Outcome, len(o.Parts))
	var kept []*Cause
	for i, part := range o.Parts {
		piece := &pieces[i]
		piece.Initializer = part
		if err := p.decide(ctx, piece); err != nil {
			return err
		}
		if piece.Kept != nil {
			kept = append(kept, piece.Kept)
		}
		o.Saving = Saving{o.Steps + piece.Steps, o.Bytes + piece.Bytes, append(o.made, piece.made...)}
	}
	switch {
	case len(kept) == 0:
		o.Kept = nil
	case len(kept) < len(pieces) || o.Steps > 0:
		o.Kept, o.Pieces = kept[0], pieces
	}
	return nil
}
