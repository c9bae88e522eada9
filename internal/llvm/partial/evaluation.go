package partial

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/memory"
)

// An evaluation is one pass over a module: what all of its parts share, and the parts themselves.
// Whatever a constructor changes, here or in a part, goes through [set] so that a rollback undoes it.
type evaluation struct {
	m        *engine.Machine
	mem      *memory.Memory
	module   *ir.Module
	options  Options
	analysis *summary.Analysis
	plan     *plan.Plan
	wasted   uint64 // steps that were rolled back

	objects   *objectTable
	operands  *operands
	publisher *publisher
	exposure  *exposure
	outside   *outside
	units     *units
	guesser   *guesser
	comdats   *comdats
	reporter  *reporter
	imager    *imager

	*attempt // the constructor in hand
}

func newEvaluation(module *ir.Module, options Options) *evaluation {
	e := &evaluation{module: module, options: options, plan: &plan.Plan{Module: module}}
	e.objects = &objectTable{evaluation: e, isApple: strings.Contains(module.Triple, "-apple-")}
	e.operands = &operands{evaluation: e, values: []runtimeValue{nameless: {}}}
	e.publisher = &publisher{evaluation: e}
	e.exposure = &exposure{evaluation: e, escaped: globalSet{}, called: globalSet{}, readsNothingOpen: globalSet{}}
	e.outside = &outside{evaluation: e, initial: map[memory.Tag]*memory.Snapshot{}, keptStores: globalSet{}}
	e.units = &units{evaluation: e}
	e.guesser = &guesser{evaluation: e, probes: libc.ProbesOf(module), isFastMath: arith.UsesFastMath(module)}
	e.comdats = &comdats{evaluation: e, initialized: globalSet{}, preset: globalSet{}, isolated: globalSet{}}
	e.reporter = &reporter{evaluation: e, variables: ir.NewTable[*plan.Variable](module)}
	e.imager = &imager{e}

	config, othersFirst := options.Engine, options.Order == OthersFirst && !options.Engine.WholeProgram
	if othersFirst {
		config.Outside = e.outside
	}
	e.m = engine.NewMachine(module, config)
	e.mem, e.analysis = e.m.Memory, summary.New(e.m, options.Entries)
	if othersFirst {
		e.outside.reach, e.publisher.errnoMoved = e.analysis.Reach(), true
		e.outside.reach.Everything = options.forFirstUses
	}
	e.mem.OnFirstWrite(e.reporter.noteFirstWrite)
	e.mem.OnUnknownLoad(e.outside.supplyUnknown)
	return e
}

type globalSet = map[*ir.Global]bool

// An attempt is the evaluation of one constructor.
type attempt struct {
	ctor    *plan.Constructor
	code    *residual
	history *history
	notes   map[uint64]*frameNote // by the event of the frame's call

	cause    *engine.Refusal // the root of the refusal in hand
	refusals []*engine.Refusal
	reported map[any]bool
	writes   []firstWrite

	unit        unit
	guess       guess
	wantedGuess *guessPoint  // where a guess would have let more fold
	comdat      []*ir.Global // the variables of a keyed constructor's comdat
	errno       engine.Value // errno as run time has it
	startSteps  uint64
	body        *ir.Body // the finished residual code

	hasKept        bool // anything is kept but exit handlers
	droppedHandler bool // an exit handler is not registered after all
	hidesNumbers   bool // see [operands.input]
	isUnreported   bool // what kept code may set is left out of the report
	ranOut         bool // of steps
	isDone         bool
}

// beginAttempt puts a constructor in hand. An empty one stands for work that belongs to none.
func (e *evaluation) beginAttempt(c *plan.Constructor) {
	e.attempt = &attempt{ctor: c, code: &residual{evaluation: e}, history: &history{evaluation: e}}
}

// set assigns through p in a way that a rollback undoes.
func set[T any](mem *memory.Memory, p *T, v T) {
	old := *p
	*p = v
	mem.OnRollback(func() { *p = old })
}

// raise sets a flag if a condition holds.
func (e *evaluation) raise(flag *bool, condition bool) {
	if condition && !*flag {
		set(e.mem, flag, true)
	}
}

func push[T any](mem *memory.Memory, list *[]T, v T) { set(mem, list, append(*list, v)) }

func put[K comparable, V any](mem *memory.Memory, m map[K]V, key K, v V) {
	old, had := m[key]
	m[key] = v
	mem.OnRollback(func() {
		if m[key] = old; !had {
			delete(m, key)
		}
	})
}

func (e *evaluation) mayHoldPointer(t *ir.Type) bool {
	return t.Kind != ir.VoidKind && t.Kind != ir.FloatKind && (t.Kind != ir.IntKind || t.Bits >= e.m.Layout.PointerBits(0))
}
