package schedule

import (
	"context"
	"errors"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A FirstUse is the fate of a function that a package-level sync.Once guards.
type FirstUse struct {
	Package *source.Package // that has the function
	Guard   *types.Var      // that has the sync.Once, or is set by sync.OnceValue or the like
	Pos     token.Pos       // of the call that is given the function
	// Copied says that the result is copied in. If it is not and Kept is nil, there is too little to save.
	Copied bool
	Kept   *Cause
	Saving
}

// The bounds on a first use. Its code stays, and it may never run, so it must pay for all its data.
const (
	leastFirstUseSteps = 1000
	stepsPerEntry      = 30 // to fill a map, which is still done at run time
)

var (
	errTooLittle = errors.New("there is too little to save")
	errNarrowed  = errors.New("a variable that was opened is only read")
)

// foldFirstUses evaluates them once all the program's code is kept, so each reads only what nothing
// changes. The exception is the variables that it sets, which are checked at run time.
func (p *planner) foldFirstUses(ctx context.Context, plan *Plan) error {
	setAtRunTime := map[*types.Var]bool{}
	for _, o := range plan.Outcomes {
		for _, v := range o.Vars {
			setAtRunTime[v] = o.Kept != nil
		}
	}
	for _, s := range p.findSites() {
		outcome := FirstUse{Package: s.pkg, Guard: s.guard, Pos: s.pos, Kept: p.obstacle(s)}
		if outcome.Kept == nil {
			s.sets = slices.DeleteFunc(p.maySet(s), func(v *types.Var) bool { return setAtRunTime[v] })
			if err := p.tryFirstUse(ctx, s, &outcome); err != nil {
				return err
			}
		}
		plan.FirstUses = append(plan.FirstUses, outcome)
	}
	return p.failure
}

// obstacle returns why a site is not worth evaluating, or nil.
func (p *planner) obstacle(s *site) *Cause {
	switch {
	case p.sealed[s.pkg] != "":
		return &Cause{Reason: report.SealedPackage, Detail: "the package " + p.sealed[s.pkg]}
	case p.options.keeps(s.guard):
		return &Cause{Reason: report.Requested, Detail: s.guard.Name() + keptByPattern}
	case s.fn == nil:
		return &Cause{Reason: report.FirstUse, Detail: "the function has a receiver, or comes from the code around it or uses its variables"}
	case s.fn.Parent() == nil && !p.isOnlyGuarded(s):
		return &Cause{Reason: report.FirstUse, Detail: s.fn.Name() + " is another package's, or is used as a value elsewhere"}
	case s.fn.Parent() != nil && len(*s.fn.Referrers()) > 1:
		return &Cause{Reason: report.FirstUse, Detail: "the function literal is used elsewhere"}
	case callsRecover(p.Program.Code(s.fn)):
		return &Cause{Reason: report.FirstUse, Detail: "the function calls recover, which would not work if its stand-in were deferred"}
	}
	return nil
}

// maySet returns the variables of its package that a function may write, of those whose present
// contents the run-time check can compare.
func (p *planner) maySet(s *site) (list []*types.Var) {
	seen := map[*ssa.Global]bool{}
	graph.Walk([]*ssa.Function{s.fn}, func(fn *ssa.Function, visit func(*ssa.Function)) {
		p.Program.Code(fn)
		for in := range instructions(fn) {
			_, isLoad := in.(*ssa.UnOp)
			for _, operand := range in.Operands(nil) {
				switch v := (*operand).(type) {
				case *ssa.Function:
					if p.Program.DeclaringPackage(v) == s.pkg {
						visit(v)
					}
				case *ssa.Global:
					if !isLoad && !seen[v] && p.canCompare(v.Object().(*types.Var), s) {
						seen[v], list = true, append(list, v.Object().(*types.Var))
					}
				}
			}
		}
	})
	return list
}

func (p *planner) canCompare(v *types.Var, s *site) bool {
	o := p.Variable(v)
	return p.replaceable(v) && o.Access() == memory.Shared && o.Size() > 0 && o.Size() <= maxData && len(p.pointersIn(o)) == 0 &&
		(v != s.guard || !s.lock.IsNull())
}

func (p *planner) tryFirstUse(ctx context.Context, s *site, outcome *FirstUse) error {
	in := &source.Initializer{Package: s.pkg, Pos: s.pos, Func: s.fn}
	var use *machine.FirstUse
	once := func(guess machine.Guess) (r *run, err error) {
		r = &run{}
		if use, r.steps, err = p.RunFirstUse(ctx, machine.Task{Initializer: in, MaxSteps: p.options.MaxSteps}, guess, s.sets, s.lock); err != nil {
			return nil, err
		}
		if len(use.Changes) < len(s.sets) {
			s.sets = slices.DeleteFunc(s.sets, func(v *types.Var) bool {
				return !slices.ContainsFunc(use.Changes, func(c machine.Change) bool { return c.Var == v })
			})
			return nil, errNarrowed
		}
		use.Wrapper = s.wrapper
		if r.Result, err = p.reader.CheckFirstUse(use); err != nil {
			return nil, err
		}
		return r, paysOnFirstUse(r.Cost, r.steps)
	}
	r, cause, err := p.evaluate(in, once)
	for errors.Is(err, errNarrowed) {
		r, cause, err = p.evaluate(in, once)
	}
	switch {
	case errors.Is(err, errTooLittle):
	case err != nil:
		return err
	case cause != nil:
		if outcome.Kept = cause; cause.Reason == report.SharedState {
			cause.Reason = report.FirstUse
		}
	default:
		outcome.Copied, outcome.Saving, p.firstUses = true, Saving{Steps: r.steps, Bytes: r.Cost.File}, append(p.firstUses, use)
		for o := range r.Objects {
			if p.allocated[o] == nil && o.Region() != memory.Static {
				p.ofFirstUse[o] = true
			}
		}
	}
	return nil
}

func paysOnFirstUse(cost image.Cost, steps uint64) error {
	saved, size := int64(steps)-stepsPerEntry*cost.Entries, max(cost.File, cost.Memory)
	switch {
	case saved < leastFirstUseSteps:
		return errTooLittle
	case size > min(saved, maxData):
		return engine.Refuse(report.Growth, "%d KiB of data would replace %d steps", size>>10, steps)
	}
	return nil
}
