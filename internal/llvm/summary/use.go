package summary

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A Use is what an instruction does with one operand. A later one covers the earlier ones.
type Use uint8

// The uses.
const (
	Ignores Use = iota // compares it, or passes it to something that does not look
	Reads              // only loads through it
	Defers             // hands it to an exit handler
	Escapes
)

// A Tracer follows one address through a function, to find the most that is done with it.
type Tracer struct {
	analysis *Analysis
	graph    *cfg.Graph
	// whole says that all of the function is kept, so that no phi or local outlives the kept code.
	whole bool
	seen  map[*ir.Inst]bool
}

// TracerFor returns a tracer for part of a function, which values may outlive.
func (a *Analysis) TracerFor(graph *cfg.Graph) *Tracer { return &Tracer{analysis: a, graph: graph} }

// UseOf classifies operand i of in, following the addresses computed from it.
func (t *Tracer) UseOf(in *ir.Inst, i int) Use {
	switch {
	case in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0:
		return Reads
	case in.Op == ir.OpICmp || in.Op == ir.OpLandingPad || engine.IsHint(in):
		return Ignores
	case in.Op == ir.OpGEP && i == 0 || in.Op == ir.OpBitCast || t.whole && (in.Op == ir.OpPhi || in.Op == ir.OpSelect):
		return t.UseOfResult(in)
	case in.Op == ir.OpStore && i == 0 && t.whole:
		return t.useOfLocal(in.Args[1])
	case in.Op.IsCall() && i > 0 && i <= len(in.CallArgs()):
		return t.analysis.useOfArgument(in, i-1)
	}
	return Escapes
}

// UseOfResult returns the most that any instruction does with in's result.
func (t *Tracer) UseOfResult(in *ir.Inst) Use {
	return t.mostOfUsers(in, t.UseOf)
}

// useOfLocal returns the most that is done with what is stored at an address.
func (t *Tracer) useOfLocal(address ir.Value) Use {
	local, ok := address.(*ir.Inst)
	if !ok || local.Op != ir.OpAlloca {
		return Escapes
	}
	return t.mostOfUsers(local, func(user *ir.Inst, i int) Use {
		switch {
		case user.Op == ir.OpLoad:
			return t.UseOfResult(user)
		case user.Op == ir.OpStore && i == 1 || engine.IsHint(user):
			return Ignores
		}
		return Escapes
	})
}

func (t *Tracer) mostOfUsers(def *ir.Inst, classify func(user *ir.Inst, i int) Use) Use {
	const maxFollowed = 128 // keeps the work in proportion to the function
	users := t.graph.Users(def)
	switch {
	case t.seen[def]:
		return Ignores // its first visit answers for it
	case len(t.seen) == maxFollowed || len(users) > maxFollowed:
		return Escapes
	case t.seen == nil:
		t.seen = map[*ir.Inst]bool{}
	}
	t.seen[def] = true
	return mostOf(users, def, classify)
}

func mostOf(users []*ir.Inst, def ir.Value, classify func(user *ir.Inst, i int) Use) Use {
	most := Ignores
	for _, user := range users {
		for i, arg := range user.Args {
			if arg != def {
				continue
			}
			if most = max(most, classify(user, i)); most > Reads {
				return Escapes
			}
		}
	}
	return most
}

func (a *Analysis) useOfArgument(call *ir.Inst, arg int) Use {
	effects, known := a.EffectsOf(call.DirectCallee(), call)
	switch use := effects.Args.At(arg); {
	case !known:
		return a.UseOfParameter(call, arg)
	case effects.Args.IsFormatted(arg):
		return Escapes
	case use == engine.Reads || use == engine.ReadsFormat || use == engine.ReadsDeep:
		return Reads
	case use == engine.UsesAtExit:
		return Defers
	case use == engine.Ignores:
		return Ignores
	}
	return Escapes
}

// UseOfParameter returns the most that a direct call to a function of the module does with a pointer argument.
func (a *Analysis) UseOfParameter(call *ir.Inst, arg int) Use {
	body := a.calleeBody(call, arg)
	if body == nil {
		return Escapes
	}
	param := body.Params[arg]
	if use, known := a.parameters[param]; known {
		return use
	}
	a.parameters[param] = Escapes // if it calls itself
	t, most := &Tracer{analysis: a, graph: cfg.New(body), whole: true}, Ignores
	if param.Attrs.ByVal != nil {
		most = Reads
	}
	for _, b := range body.Blocks {
		most = max(most, mostOf(b.Insts, param, t.UseOf))
	}
	a.parameters[param] = most
	return most
}

// calleeBody returns the code that is sure to receive a pointer argument of a call, or nil.
func (a *Analysis) calleeBody(call *ir.Inst, arg int) *ir.Body {
	g := call.DirectCallee()
	if g == nil || g.Kind != ir.Function || !a.IsOwnCode(g) || a.mayBeReplaced(g) || g.Attrs.Naked ||
		arg >= len(g.Content.Fields) || g.Content.Fields[arg].Kind != ir.PointerKind || !g.Content.Equal(call.Elem) {
		return nil
	}
	body, err := g.Body()
	if err != nil {
		return nil // the summary of g reports it
	}
	return body
}

// isNamedAddress reports whether v plainly points into a global, a local or a block that its own function allocates.
func (a *Analysis) isNamedAddress(v ir.Value) bool {
	const maxFollowed = 32
	seen := []ir.Value{v}
	for i := 0; i < len(seen); i++ {
		var sources []ir.Value
		switch in := seen[i].(type) {
		case *ir.Param:
			return false
		case *ir.Inst:
			switch {
			case in.Op == ir.OpGEP || in.Op == ir.OpBitCast:
				sources = in.Args[:1]
			case in.Op == ir.OpPhi:
				sources = in.Args
			case in.Op != ir.OpAlloca && !a.CalleeEffects(in).Allocates:
				return false
			}
		}
		for _, source := range sources {
			if !slices.Contains(seen, source) {
				seen = append(seen, source)
			}
		}
		if len(seen) > maxFollowed {
			return false
		}
	}
	return true
}

// isAbsolute reports whether v is a constant address that is no symbol's, such as one in ROM.
func isAbsolute(v ir.Value) bool {
	_, absolute := v.(*ir.Expr)
	ir.VisitGlobals(v, func(*ir.Global) { absolute = false })
	return absolute
}
