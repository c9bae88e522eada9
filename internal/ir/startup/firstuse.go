package startup

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// The functions of the C++ ABI between which a function-local static is initialized.
const (
	GuardAcquire = "__cxa_guard_acquire"
	GuardRelease = "__cxa_guard_release"
	GuardAbort   = "__cxa_guard_abort"
)

// A FirstUse is code that runs at most once, when the program first needs its result. It is either one
// place where a function-local static is initialized, of which inlining can make several, or a [Once].
type FirstUse struct {
	Func       *ir.Global // the function around the static, or the routine
	Variable   *ir.Global // the static, or the variable that holds the flag
	UsesCaller bool       // the work uses a value or a local from before it
	Once       *Once      // nil for a static, which has the fields below

	Acquire *ir.Inst // the call that asks whether this thread is to do the work
	Guard   *ir.Global
	Start   *ir.Block   // where the work begins
	Alike   []*FirstUse // the other places that evaluation has found to give the static the same value
}

// MayRepeat reports whether the work may be done again, so that its heap blocks cannot be data. A routine
// may be called directly, or for another flag, or for one that has been reset.
func (use *FirstUse) MayRepeat() bool { return use.Once != nil }

// MayAbort reports whether the function around a static has a way to give up its initialization.
func (use *FirstUse) MayAbort() bool {
	return slices.ContainsFunc(use.Func.Refs(), func(g *ir.Global) bool { return g.Name == GuardAbort })
}

// IsInlinedElsewhere reports whether this is an inlined copy of a static's initializer, of which other
// modules may have copies with other arguments.
func (use *FirstUse) IsInlinedElsewhere() bool {
	return !use.Guard.Linkage.IsLocal() && !strings.HasPrefix(use.Guard.Name, "_ZGVZ"+strings.TrimPrefix(use.Func.Name, "_Z"))
}

// FirstUses finds those of a module, but for those in the functions that skip accepts.
// It passes over a function that does not parse, which is LLVM's to report.
func FirstUses(m *ir.Module, skip func(*ir.Global) bool) []*FirstUse {
	return append(localStatics(m, skip), onces(m, skip)...)
}

func localStatics(m *ir.Module, skip func(*ir.Global) bool) (uses []*FirstUse) {
	acquire := m.Lookup(GuardAcquire)
	if acquire == nil || acquire.Defined || m.Lookup(GuardRelease) == nil {
		return nil
	}
	for _, g := range m.Globals {
		if g.Kind != ir.Function || g.Linkage == ir.AvailableExternally || !slices.Contains(g.Refs(), acquire) || skip(g) {
			continue
		}
		body, err := g.Body()
		if err != nil {
			continue
		}
		for _, b := range body.Blocks {
			if use := firstUseIn(g, b); use != nil {
				releases := func(in *ir.Inst) bool { return GuardOf(in, GuardRelease) == use.Guard }
				use.UsesCaller = usesCaller(body, use.Start, b, releases, nil)
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// firstUseIn recognizes a block that ends by acquiring a local static's guard, and branching on the answer.
func firstUseIn(g *ir.Global, b *ir.Block) *FirstUse {
	if len(b.Insts) < 3 {
		return nil
	}
	last := b.Insts[len(b.Insts)-3:]
	call, test, branch := last[0], last[1], last[2]
	guard := GuardOf(call, GuardAcquire)
	if guard == nil || !strings.HasPrefix(guard.Name, "_ZGVZ") || call.Op != ir.OpCall || test.Op != ir.OpICmp || test.Args[0] != ir.Value(call) ||
		branch.Op != ir.OpBr || len(branch.Args) == 0 || branch.Args[0] != ir.Value(test) {
		return nil
	}
	use := &FirstUse{Func: g, Acquire: call, Guard: guard, Variable: g.Module.Lookup("_Z" + strings.TrimPrefix(guard.Name, "_ZGV"))}
	switch zero, ok := test.Args[1].(*ir.Scalar); {
	case !ok || zero.Int64() != 0 || use.Variable == nil || use.Variable.Kind != ir.Variable:
		return nil
	case test.Pred == ir.NE:
		use.Start = branch.Targets[0]
	case test.Pred == ir.EQ:
		use.Start = branch.Targets[1]
	default:
		return nil
	}
	return use
}

// GuardOf returns the guard that an instruction passes to the ABI's function of a name, or nil.
func GuardOf(in *ir.Inst, function string) *ir.Global {
	if !in.Op.IsCall() || in.DirectCallee() == nil || in.DirectCallee().Name != function || len(in.CallArgs()) != 1 {
		return nil
	}
	return Strip(in.Args[1])
}

// usesCaller looks at the code that lies on a path from the start of the work to the guard's release,
// and not through the block that acquires it. The work may use the inputs.
func usesCaller(body *ir.Body, start, acquires *ir.Block, isRelease func(*ir.Inst) bool, inputs []ir.Value) bool {
	releaseIn := func(b *ir.Block) int { return slices.IndexFunc(b.Insts, isRelease) }
	var releases []*ir.Block
	predecessors := map[*ir.Block][]*ir.Block{}
	after := graph.Walk([]*ir.Block{start}, func(b *ir.Block, visit func(*ir.Block)) {
		if releaseIn(b) >= 0 {
			releases = append(releases, b)
			return
		}
		for _, next := range b.Successors() {
			if next != acquires {
				predecessors[next] = append(predecessors[next], b)
				visit(next)
			}
		}
	})
	work := graph.Reach(releases, func(b *ir.Block) []*ir.Block { return predecessors[b] })
	isUsedElsewhere := map[ir.Value]bool{}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for _, arg := range in.Args {
				if local, ok := arg.(*ir.Inst); ok && !after[b] {
					isUsedElsewhere[local] = true
				}
			}
		}
	}
	isCallers := func(v ir.Value) bool {
		switch v := v.(type) {
		case *ir.Inst:
			if v.Op == ir.OpAlloca && v.Block.Index == 0 {
				return isUsedElsewhere[v] || !slices.Contains(LeadingAllocas(body), v)
			}
			return !work[v.Block]
		case *ir.Param:
			return !slices.Contains(inputs, ir.Value(v))
		}
		return false
	}
	for b := range work {
		insts := b.Insts
		if at := releaseIn(b); at >= 0 {
			insts = insts[:at]
		}
		if slices.ContainsFunc(insts, func(in *ir.Inst) bool { return slices.ContainsFunc(in.Args, isCallers) }) {
			return true
		}
	}
	return false
}

// LeadingAllocas returns the locals of fixed size with which a function begins.
func LeadingAllocas(body *ir.Body) []*ir.Inst {
	entry := body.Blocks[0].Insts
	return entry[:slices.IndexFunc(entry, func(in *ir.Inst) bool { return in.Op != ir.OpAlloca || len(in.Args) > 0 })]
}
