package partial

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/models/goruntime"
	"github.com/globalopt/globalopt/memory"
)

// Options control an evaluation.
type Options struct {
	Engine       engine.Config
	Entries      []*ir.Global
	MaxSteps     uint64 // for each constructor
	Order        Order
	Blocks       BlockFate
	FromSource   bool // the module is C or C++ as clang's front end left it, so their rules hold and not LLVM's
	Linked       bool // the module is a linker's merge of such modules, so what their folds left may fold now
	Unoptimized  bool // the link that made it runs no optimizer
	WillBeLinked bool // the output will be part of such a merge
	NoExit       bool

	// Undisturbed holds the settings that other modules end only through this one's functions.
	Undisturbed engine.Setting
	// GuardsArrays says that only the module's own calls of delete[] can free what it has from new[].
	GuardsArrays bool

	// Constants holds C++ variables that only their constructors and destructors may change.
	Constants map[*ir.Global]bool
	// Idle holds the variables whose destructors are to be left out; see [plan.Plan.Destructors].
	Idle map[*ir.Global]bool

	// Keep gives the reason to leave a function, or the code that sets a variable, for run time.
	Keep map[*ir.Global]*engine.Refusal

	// Exhausted is filled in, and may be passed to a later evaluation of the module. It must not be nil.
	Exhausted Exhausted

	// Copied, if not nil, is filled in with what start-up copies into variables, which first uses may read.
	Copied map[*ir.Global]*plan.Image

	// Started, if not nil, is told of each constructor as its evaluation begins.
	Started func(*ir.Global)

	halt          halt
	forFirstUses  bool // see [FirstUses]
	adoptsNothing bool // see [adoption]
}

// An Order says what other modules' constructors may do before this module's.
type Order uint8

// The orders.
const (
	OthersFirst Order = iota // whatever a correct program does
	RunsFirst                // nothing
	StrictOrder              // anything, such as reading a variable that is not initialized yet
)

// A BlockFate says what is expected of the heap blocks that outlive start-up.
type BlockFate uint8

// The fates.
const (
	MaybeStatic BlockFate = iota // those of a private variable may prove never to be freed; see [plan.Block.Early]
	AllStatic                    // all become data
	Rebuilt                      // none is counted on to
)

// An evaluator drives the engine through a module's constructors, and decides what is kept.
type evaluator struct {
	*evaluation
	halt     halt
	tied     map[*ir.Global]bool // whether a function must run whole or not at all
	hoarders globalSet           // see [evaluator.callLosesObjects]
}

// Evaluate works out the plan for a module. The error is an [*ir.Error] or the context's.
func Evaluate(ctx context.Context, module *ir.Module, options Options) (*plan.Plan, error) {
	for {
		e := newEvaluator(module, options)
		err := e.evaluate(ctx)
		var amend restart
		if !errors.As(err, &amend) {
			return e.plan, err
		}
		amend(&options)
	}
}

func newEvaluator(module *ir.Module, options Options) *evaluator {
	if len(options.Keep)+len(options.Entries) > 0 {
		options.Engine.Keep = func(g *ir.Global) bool {
			return options.Keep[g] != nil || slices.Contains(options.Entries, g) && goruntime.InitGuard(g) == nil
		}
	}
	return &evaluator{evaluation: newEvaluation(module, options), halt: options.halt, tied: globalSet{}, hoarders: globalSet{}}
}

func (e *evaluator) evaluate(ctx context.Context) error {
	entries, err := startup.Constructors(e.module)
	if err != nil || len(entries)+len(e.options.Entries) == 0 {
		return err
	}
	e.beginAttempt(&plan.Constructor{})
	if err := e.accountOrHalt(e.beforeConstructors); err != nil {
		return err
	}
	ended := nullTerminators(entries)
	if e.options.Linked && !strings.HasPrefix(e.module.Triple, "wasm") {
		entries = startup.AsEmitted(entries, !e.options.Unoptimized)
	}
	for _, entry := range entries {
		if e.options.Linked && startup.IsKeptHere(entry.Key) && entry.Key.Linkage.IsLocal() {
			entry.Key = nil // there is no other copy
		}
		c := &plan.Constructor{Func: entry.Func, Holder: entry.Holder, Index: entry.Index, Priority: entry.Priority, Key: entry.Key}
		if entry.Holder.Section != "" && entry.Holder.Linkage != ir.Appending {
			c.Origin = plan.InitArray
		}
		end, isEnded := ended[entry.Holder]
		if err := e.constructor(ctx, c, e.obstacle(entry, isEnded && entry.Index >= end)); err != nil {
			return err
		}
	}
	for _, g := range e.options.Entries {
		c := &plan.Constructor{Func: g, Origin: plan.Entry, Priority: startup.DefaultPriority, Guard: goruntime.InitGuard(g)}
		if err := e.constructor(ctx, c, e.options.Keep[g]); err != nil {
			return err
		}
	}
	if err := e.checkEntries(); err != nil {
		return err
	}
	if err := catch(e.imager.finish); err != nil {
		return e.haltEarlier(err)
	}
	if e.options.GuardsArrays {
		e.guardArrays(ctx)
	}
	return nil
}

// nullTerminators finds where each list ends: the code generator stops at a null entry.
func nullTerminators(entries []startup.Entry) map[*ir.Global]int {
	ended := map[*ir.Global]int{}
	for _, entry := range entries {
		if end, ok := ended[entry.Holder]; entry.Null && (!ok || entry.Index < end) {
			ended[entry.Holder] = entry.Index
		}
	}
	return ended
}

// obstacle returns why an entry is not evaluated at all, or nil.
func (e *evaluator) obstacle(entry startup.Entry, pastEnd bool) *engine.Refusal {
	switch {
	case entry.Func == nil || pastEnd:
		return engine.Refuse(engine.Unsupported, "entry %d of @%s is not plainly a function that runs", entry.Index, entry.Holder.Name)
	case entry.Irregular:
		return engine.Refuse(engine.SpecialSection, "the linker decides when section %s runs", entry.Holder.Section)
	case entry.Holder.Linkage != ir.Appending && (entry.Holder.Comdat != "" || entry.Holder.Linkage.IsODR() || entry.Holder.Linkage.IsInterposable()):
		return engine.Refuse(engine.Interposable, "@%s", entry.Holder.Name)
	case entry.Key != nil && !e.comdats.canFoldKeyed(entry.Key):
		return engine.Refuse(engine.Interposable, "@%s", entry.Key.Name)
	case e.options.leavesAsResidual(entry.Func):
		return engine.Refuse(engine.Requested, "@%s is what an earlier fold left", entry.Func.Name)
	}
	return e.options.Keep[entry.Func]
}

// leavesAsResidual reports whether a constructor is what an earlier fold left, with no more known since.
func (o *Options) leavesAsResidual(constructor *ir.Global) bool {
	return !o.Linked && strings.HasPrefix(constructor.Name, plan.GeneratedPrefix)
}

// beforeConstructors accounts for what runs first, and for what the user set aside.
func (e *evaluator) beforeConstructors() {
	e.cause = engine.Refuse(engine.SharedState, "another module's constructor may have run")
	if e.options.Order == StrictOrder {
		e.exposure.runUnknownCode()
	}
	if startup.ListsConstructors(e.module.Asm) {
		e.cause = engine.Refuse(engine.InlineAsm, "the module's assembly adds a constructor")
		e.exposure.runUnknownCode()
	}
	for _, g := range e.module.Globals {
		switch reason := e.options.Keep[g]; {
		case g.Kind == ir.IFunc:
			e.cause = engine.Refuse(engine.SharedState, "the resolver of @%s runs first", g.Name)
			e.exposure.wake()
			e.exposure.escapeRefs(g)
		case g.Kind == ir.Variable && reason != nil:
			e.cause = reason
			e.exposure.escapeGlobal(g)
		}
	}
}

// A failure carries an error up from deep inside the handling of one instruction.
type failure struct{ err error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// giveUp abandons the instruction in hand. A larger piece of code is kept in its place.
func giveUp(reason engine.Reason, format string, args ...any) {
	check(engine.Refuse(reason, format, args...))
}

// catch runs f and returns its failure. Any other panic is a bug, and costs one constructor.
func catch(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case engine.CallerPanic:
			panic(r)
		case failure:
			err = r.err
			if errors.Is(err, memory.ErrLimit) {
				err = engine.Refuse(engine.MemoryLimit, "the memory budget is spent")
			}
		default:
			err = &engine.Refusal{Reason: engine.InternalError, Detail: fmt.Sprint(r)}
		}
	}()
	f()
	return nil
}
