package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A reporter records what became of each variable, and why code is kept.
type reporter struct {
	*evaluation
	variables *ir.Table[*plan.Variable]
}

// A firstWrite is the moment at which a constructor first changed a variable.
type firstWrite struct {
	object *object
	steps  uint64
	before *memory.Snapshot
}

func (rp *reporter) noteFirstWrite(live *memory.Object) {
	_, isVariable := live.Owner.(*ir.Global)
	if !isVariable && live.Region() != memory.Heap {
		return
	}
	o := rp.objects.of(live.Pointer().Tag)
	if isVariable && o.writtenBy != rp.attempt {
		before := rp.objects.snapshot(o.tag)
		if o.original == nil {
			set(rp.mem, &o.original, before)
			if rp.guess.isActive {
				set(rp.mem, &o.guessedBy, rp.attempt)
			}
		}
		set(rp.mem, &o.writtenBy, rp.attempt)
		push(rp.mem, &rp.writes, firstWrite{object: o, steps: rp.m.Steps() - rp.startSteps, before: before})
	}
	rp.units.noteWrite(o)
}

// foldedWrites returns the first writes to the variables that the constructor's folded part changed.
func (rp *reporter) foldedWrites() []firstWrite {
	return slices.DeleteFunc(slices.Clone(rp.writes), func(w firstWrite) bool {
		return w.object.global == rp.ctor.Guard || rp.objects.snapshot(w.object.tag).Equal(w.before)
	})
}

func (rp *reporter) variable(g *ir.Global, state plan.State) *plan.Variable {
	v := rp.variables.Get(g)
	if v == nil {
		v = &plan.Variable{Global: g, Constructor: rp.ctor, State: state}
		rp.variables.Set(g, v)
		rp.mem.OnRollback(func() { rp.variables.Set(g, nil) })
		push(rp.mem, &rp.plan.Variables, v)
	}
	return v
}

// recordFolded shares a constructor's steps among its variables, splitting them at each first write.
func (rp *reporter) recordFolded(writes []firstWrite, steps uint64) {
	var from uint64
	for i, w := range writes {
		to := steps
		if i+1 < len(writes) {
			to = min(max(writes[i+1].steps, from), steps)
		}
		rp.ctor.Written = append(rp.ctor.Written, w.object.global)
		rp.variable(w.object.global, plan.VariableFolded).Steps += to - from
		from = to
	}
}

func (rp *reporter) recordKept(g *ir.Global) { rp.recordKeptFor(g, rp.cause) }

func (rp *reporter) recordKeptAt(words []engine.Value) {
	rp.operands.eachObject(words, func(tag memory.Tag) { rp.recordKept(rp.m.GlobalAt(engine.Value{Tag: tag})) })
}

// recordKeptFor records that kept code may set a variable.
func (rp *reporter) recordKeptFor(g *ir.Global, cause *engine.Refusal) {
	rp.outside.noteKeptStore(g)
	if g == nil || g.Kind != ir.Variable || !g.Defined || g.Constant || g.Module != rp.module || rp.ctor.Func == nil || g == rp.ctor.Guard || rp.isUnreported {
		return
	}
	if v := rp.variable(g, plan.VariableKept); v.Cause == nil || v.State != plan.VariableKept {
		set(rp.mem, &v.State, plan.VariableKept)
		set(rp.mem, &v.Cause, cause)
	}
}

// recordCopied records that residual code stores an object's folded value.
func (rp *reporter) recordCopied(o *object) {
	if o.isCopied {
		return
	}
	set(rp.mem, &o.isCopied, true)
	if o.global == nil {
		return
	}
	if v := rp.variable(o.global, plan.VariableCopied); v.State != plan.VariableKept {
		set(rp.mem, &v.State, plan.VariableCopied)
		set(rp.mem, &v.Cause, rp.copyCause(o.global))
	}
}

// firstCopyCause returns why the first of the constructor's variables is copied in, or nil. A guess speaks for its own.
func (rp *reporter) firstCopyCause() *engine.Refusal {
	for _, w := range rp.writes {
		if v := rp.variables.Get(w.object.global); v != nil && v.State == plan.VariableCopied && !rp.guess.isActive {
			return v.Cause
		}
	}
	return nil
}

func (rp *reporter) copyCause(g *ir.Global) *engine.Refusal {
	detail := "@%s is stored on time, since another file's constructor may use it first"
	switch {
	case rp.guess.isActive:
		detail = "@%s is copied in once run time has tested what it depends on"
	case rp.comdat != nil:
		detail = "@%s is copied in unless another file or shared library has set it up first"
	}
	r := engine.Refuse(engine.Order, detail, g.Name)
	r.Stack = rp.m.Stack(2)
	return r
}

// recordCopyNames charges a variable with a heap block or a constant that its copying names.
func (rp *reporter) recordCopyNames(o *object, g *ir.Global) {
	if o.isCopied && o.global != nil {
		push(rp.mem, &rp.variables.Get(o.global).Copies, g)
	}
}

// rootOf traces a refusal back to the one that made a value or an object belong to run time.
func (rp *reporter) rootOf(r *engine.Refusal) *engine.Refusal {
	var root *engine.Refusal
	if r.Value.Kind() == memory.Runtime {
		root = rp.operands.runtime(r.Value).cause
	} else if o := rp.objects.byTag.get(r.Object); o != nil && (r.Reason == engine.SharedState || r.Reason == engine.Order) {
		root = o.cause
	}
	switch {
	case root == nil:
		return r
	case root.Stack == nil: // it concerns the module as a whole, and this is where it first matters
		return &engine.Refusal{Reason: root.Reason, Detail: root.Detail, Stack: r.Stack}
	}
	return root
}

// explained returns a refusal as a user should read it.
func (rp *reporter) explained(r *engine.Refusal) *engine.Refusal {
	root := rp.rootOf(r)
	if root == r || r.Reason != engine.SharedState || root.Reason == engine.Requested || root.Reason == engine.Growth {
		return root
	}
	culprit := root.Detail
	if strings.HasPrefix(culprit, "@") {
		culprit = "code that stays for " + culprit + " can reach it"
	}
	return &engine.Refusal{Reason: r.Reason, Detail: r.Detail + ": " + culprit, Stack: r.Stack, Object: r.Object, Root: root}
}

// report lists a refusal for the constructor, unless it follows from one that is listed.
func (rp *reporter) report(r *engine.Refusal) {
	root := rp.rootOf(r)
	key := func(r *engine.Refusal) any {
		if len(r.Stack) == 0 {
			return r.Detail
		}
		return r.Stack[0]
	}
	if rp.reported == nil {
		rp.reported = map[any]bool{}
	}
	if !rp.reported[key(root)] {
		put(rp.mem, rp.reported, key(root), true)
		push(rp.mem, &rp.refusals, rp.explained(r))
	}
}
