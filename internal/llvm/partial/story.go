package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A firstWrite is the moment at which a constructor first changed a variable.
type firstWrite struct {
	object *object
	steps  uint64
	before *memory.Snapshot
}

func (e *evaluator) noteFirstWrite(live *memory.Object) {
	_, isVariable := live.Owner.(*ir.Global)
	if !isVariable && live.Region() != memory.Heap {
		return
	}
	o := e.object(live.Pointer().Tag)
	if isVariable && o.writtenBy != e.attempt {
		before := e.snapshot(o.tag)
		if o.original == nil {
			set(e, &o.original, before)
			if e.guess.isActive {
				set(e, &o.guessedBy, e.attempt)
			}
		}
		set(e, &o.writtenBy, e.attempt)
		push(e, &e.writes, firstWrite{object: o, steps: e.m.Steps() - e.startSteps, before: before})
	}
	e.noteWrite(o)
}

// foldedWrites returns the first writes to the variables that the constructor's folded part changed.
func (e *evaluator) foldedWrites() []firstWrite {
	return slices.DeleteFunc(slices.Clone(e.writes), func(w firstWrite) bool {
		return w.object.global == e.ctor.Guard || e.snapshot(w.object.tag).Equal(w.before)
	})
}

func (e *evaluator) story(g *ir.Global, state plan.State) *plan.Variable {
	v := e.stories.Get(g)
	if v == nil {
		v = &plan.Variable{Global: g, Constructor: e.ctor, State: state}
		e.stories.Set(g, v)
		e.mem.OnRollback(func() { e.stories.Set(g, nil) })
		push(e, &e.plan.Variables, v)
	}
	return v
}

// tellFolded shares a constructor's steps among its variables, splitting them at each first write.
func (e *evaluator) tellFolded(writes []firstWrite, steps uint64) {
	var from uint64
	for i, w := range writes {
		to := steps
		if i+1 < len(writes) {
			to = min(max(writes[i+1].steps, from), steps)
		}
		e.ctor.Written = append(e.ctor.Written, w.object.global)
		e.story(w.object.global, plan.VariableFolded).Steps += to - from
		from = to
	}
}

func (e *evaluator) tellKept(g *ir.Global) { e.tellKeptFor(g, e.cause) }

func (e *evaluator) tellKeptAt(words []engine.Value) {
	e.eachObject(words, func(tag memory.Tag) { e.tellKept(e.m.GlobalAt(engine.Value{Tag: tag})) })
}

// tellKeptFor records that kept code may set a variable.
func (e *evaluator) tellKeptFor(g *ir.Global, cause *engine.Refusal) {
	e.noteKeptStore(g)
	if g == nil || g.Kind != ir.Variable || !g.Defined || g.Constant || g.Module != e.module || e.ctor.Func == nil || g == e.ctor.Guard || e.isUntold {
		return
	}
	if v := e.story(g, plan.VariableKept); v.Cause == nil || v.State != plan.VariableKept {
		set(e, &v.State, plan.VariableKept)
		set(e, &v.Cause, cause)
	}
}

// tellCopied records that residual code stores an object's folded value.
func (e *evaluator) tellCopied(o *object) {
	if o.isCopied {
		return
	}
	set(e, &o.isCopied, true)
	if o.global == nil {
		return
	}
	cause := e.copyCause(o.global)
	if !e.guess.isActive && e.firstCopy == nil {
		set(e, &e.firstCopy, cause)
	}
	if v := e.story(o.global, plan.VariableCopied); v.State != plan.VariableKept {
		set(e, &v.State, plan.VariableCopied)
		set(e, &v.Cause, cause)
	}
}

func (e *evaluator) copyCause(g *ir.Global) *engine.Refusal {
	detail := "@%s is stored on time, since another file's constructor may use it first"
	switch {
	case e.guess.isActive:
		detail = "@%s is copied in once run time has tested what it depends on"
	case e.sandbox != nil:
		detail = "@%s is copied in unless another file or shared library has set it up first"
	}
	r := engine.Refuse(engine.Order, detail, g.Name)
	r.Stack = e.m.Stack(2)
	return r
}

// tellCopyNames charges a variable with a heap block or a constant that its copying names.
func (e *evaluator) tellCopyNames(o *object, g *ir.Global) {
	if o.isCopied && o.global != nil {
		push(e, &e.stories.Get(o.global).Copies, g)
	}
}

// rootOf traces a refusal back to the one that made a value or an object belong to run time.
func (e *evaluator) rootOf(r *engine.Refusal) *engine.Refusal {
	var root *engine.Refusal
	if r.Value.Kind() == memory.Runtime {
		root = e.runtime(r.Value).cause
	} else if o := e.objects[r.Object]; o != nil && (r.Reason == engine.SharedState || r.Reason == engine.Order) {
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
func (e *evaluator) explained(r *engine.Refusal) *engine.Refusal {
	root := e.rootOf(r)
	if root == r || r.Reason != engine.SharedState || root.Reason == engine.Requested || root.Reason == engine.Growth {
		return root
	}
	culprit := root.Detail
	if strings.HasPrefix(culprit, "@") {
		culprit = "code that stays for " + culprit + " can reach it"
	}
	return &engine.Refusal{Reason: r.Reason, Detail: r.Detail + ": " + culprit, Stack: r.Stack, Object: r.Object}
}

// report lists a refusal for the constructor, unless it follows from one that is listed.
func (e *evaluator) report(r *engine.Refusal) {
	root := e.rootOf(r)
	key := func(r *engine.Refusal) any {
		if len(r.Stack) == 0 {
			return r.Detail
		}
		return r.Stack[0]
	}
	if e.reported == nil {
		e.reported = map[any]bool{}
	}
	if !e.reported[key(root)] {
		put(e, e.reported, key(root), true)
		push(e, &e.refusals, e.explained(r))
	}
}
