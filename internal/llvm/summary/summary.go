package summary

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/internal/ir/startup"
)

// A Summary says what a piece of code does with the globals that it names.
type Summary struct {
	Calls    []Call
	Assembly []*ir.InlineAsm
	Reads    []*ir.Global // it only loads from these
	Defers   []*ir.Global // it hands these to exit handlers
	Escapes  []*ir.Global // it may write to these, or keep their addresses
	assigns  []*ir.Global // those of Escapes that it plainly stores to

	// Touches says which fields it uses, for variables that are in neither Reads nor Escapes on that account.
	Touches []Touch

	Yields              bool // see [Synchronizes]
	Dereferences        bool // it goes through pointers whose targets it does not name
	PointerCalls        PointerCalls
	LoadsForeignPointer bool // from an absolute address, such as a table in ROM
	Unknown             bool // it may do anything
}

// A Call is a direct one.
type Call struct {
	Callee *ir.Global
	Site   *ir.Inst // may be nil
}

// PointerCalls is a set of calls through pointers. Bit n stands for those with n arguments, and the last for all longer ones.
type PointerCalls uint64

// AnyCall stands for code of which nothing is known.
const AnyCall = ^PointerCalls(0)

func withArguments(n int) PointerCalls { return 1 << min(n, 63) }

// PointerCallOf returns the set of one call.
func PointerCallOf(call *ir.Inst) PointerCalls {
	if call.Elem.Variadic {
		return AnyCall
	}
	return withArguments(len(call.CallArgs()))
}

// MayReach reports whether one of the calls can be to g. C++ requires the function's own type. So
// does C, but its programs often cast a callback to another.
func (calls PointerCalls) MayReach(g *ir.Global) bool {
	if !strings.HasPrefix(g.Name, "_Z") || g.Content.Variadic {
		return calls != 0
	}
	return calls&withArguments(len(g.Content.Fields)) != 0
}

// OfCall returns the summary of code that only calls g.
func OfCall(g *ir.Global, site *ir.Inst) *Summary { return &Summary{Calls: []Call{{g, site}}} }

// Add adds an instruction to the summary. t is a tracer for its function.
func (s *Summary) Add(t Tracer, in *ir.Inst) {
	a := t.analysis
	if engine.IsHint(in) {
		return
	}
	s.Yields = s.Yields || Synchronizes(in)
	if g := startup.BaseOf(startup.Stored(in)); g != nil {
		s.assigns = append(s.assigns, g)
	}
	switch in.Op {
	case ir.OpUnknown:
		s.Unknown = s.Unknown || !strings.HasPrefix(in.Detail, "catch") && !strings.HasPrefix(in.Detail, "cleanup")
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		address := in.Args[engine.AddressOperand(in)]
		s.Dereferences = s.Dereferences || !a.isNamedAddress(address)
		s.LoadsForeignPointer = s.LoadsForeignPointer || in.Typ.Kind == ir.PointerKind && isAbsolute(address)
	case ir.OpCall, ir.OpInvoke:
		a.summarizeCall(s, in)
	}
	for i, arg := range in.Args {
		if i == 0 && in.Op.IsCall() && in.DirectCallee() != nil {
			continue
		}
		if touch, isKnown := t.touchOf(in, i); isKnown {
			s.Touches = append(s.Touches, touch)
			continue
		}
		ir.VisitGlobals(arg, func(g *ir.Global) {
			t.seen = nil
			switch use := t.UseOf(in, i); {
			case use == Reads && g.Kind == ir.Variable:
				s.Reads = append(s.Reads, g)
			case use == Defers:
				s.Defers = append(s.Defers, g)
			case use != Ignores:
				s.Escapes = append(s.Escapes, g)
			}
		})
	}
}

func (a *Analysis) summarizeCall(s *Summary, in *ir.Inst) {
	switch callee := in.Callee().(type) {
	case *ir.InlineAsm:
		s.Assembly = append(s.Assembly, callee)
	case *ir.Inst, *ir.Param:
		s.PointerCalls |= PointerCallOf(in)
	default:
		if g := startup.Strip(callee); g == nil || g.Kind == ir.Variable {
			s.Unknown = true
		} else if in.DirectCallee() != nil {
			s.Calls = append(s.Calls, Call{g, in})
		} else { // under a cast, it also escapes like any other operand
			s.Calls = append(s.Calls, Call{Callee: g})
		}
	}
	s.Dereferences = s.Dereferences || slices.ContainsFunc(in.CallArgs(), func(v ir.Value) bool {
		return v.Type().Kind == ir.PointerKind && !a.isNamedAddress(v)
	})
}

// Of returns the summary of a function, an alias or an ifunc that the module defines.
func (a *Analysis) Of(g *ir.Global) (*Summary, error) {
	if s := a.summaries[g]; s != nil {
		return s, nil
	}
	s := &Summary{Unknown: a.mayBeReplaced(g) || g.Unusual}
	if g.Kind != ir.Function {
		for _, target := range g.Refs() {
			if g.Kind == ir.Alias && target.Kind != ir.Variable {
				s.Calls = append(s.Calls, Call{Callee: target})
			} else {
				s.Escapes = append(s.Escapes, target)
			}
		}
	} else {
		body, err := g.Body()
		if err != nil {
			return nil, err
		}
		t := Tracer{analysis: a, graph: cfg.New(body), whole: true}
		for _, b := range body.Blocks {
			for _, in := range b.Insts {
				s.Add(t, in)
			}
		}
	}
	a.summaries[g] = s
	return s, nil
}

// Synchronizes reports whether an instruction may tell a thread or an interrupt handler that memory is ready for it.
func Synchronizes(in *ir.Inst) bool {
	switch in.Op {
	case ir.OpFence, ir.OpAtomicRMW, ir.OpCmpXchg:
		return true
	case ir.OpStore:
		local, isInst := in.Args[1].(*ir.Inst)
		return in.Flags&(ir.Atomic|ir.Volatile) != 0 && (!isInst || local.Op != ir.OpAlloca)
	}
	return false
}
