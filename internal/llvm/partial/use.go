package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A use is what an instruction does with one operand. A later one covers the earlier ones.
type use uint8

const (
	ignores use = iota // compares it, or passes it to something that does not look
	reads              // only loads through it
	defers             // hands it to an exit handler
	escapes
)

// A tracer follows one address through a function, to find the most that is done with it.
type tracer struct {
	*evaluator
	graph *cfg.Graph
	// whole says that all of the function is kept, so that no phi or local outlives the kept code.
	whole bool
	seen  map[*ir.Inst]bool
}

// useOf classifies operand i of in, following the addresses computed from it.
func (t *tracer) useOf(in *ir.Inst, i int) use {
	switch {
	case in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0:
		return reads
	case in.Op == ir.OpICmp || in.Op == ir.OpLandingPad || engine.IsHint(in):
		return ignores
	case in.Op == ir.OpGEP && i == 0 || in.Op == ir.OpBitCast || t.whole && (in.Op == ir.OpPhi || in.Op == ir.OpSelect):
		return t.useOfResult(in)
	case in.Op == ir.OpStore && i == 0 && t.whole:
		return t.useOfLocal(in.Args[1])
	case in.Op.IsCall() && i > 0 && i <= len(in.CallArgs()):
		return t.useOfArgument(in, i-1)
	}
	return escapes
}

// useOfResult returns the most that any instruction does with in's result.
func (t *tracer) useOfResult(in *ir.Inst) use {
	return t.mostOfUsers(in, t.useOf)
}

// useOfLocal returns the most that is done with what is stored at an address.
func (t *tracer) useOfLocal(address ir.Value) use {
	local, ok := address.(*ir.Inst)
	if !ok || local.Op != ir.OpAlloca {
		return escapes
	}
	return t.mostOfUsers(local, func(user *ir.Inst, i int) use {
		switch {
		case user.Op == ir.OpLoad:
			return t.useOfResult(user)
		case user.Op == ir.OpStore && i == 1 || engine.IsHint(user):
			return ignores
		}
		return escapes
	})
}

func (t *tracer) mostOfUsers(def *ir.Inst, classify func(user *ir.Inst, i int) use) use {
	const maxFollowed = 128 // keeps the work in proportion to the function
	users := t.graph.Users(def)
	switch {
	case t.seen[def]:
		return ignores // its first visit answers for it
	case len(t.seen) == maxFollowed || len(users) > maxFollowed:
		return escapes
	case t.seen == nil:
		t.seen = map[*ir.Inst]bool{}
	}
	t.seen[def] = true
	return mostOf(users, def, classify)
}

func mostOf(users []*ir.Inst, def ir.Value, classify func(user *ir.Inst, i int) use) use {
	most := ignores
	for _, user := range users {
		for i, arg := range user.Args {
			if arg != def {
				continue
			}
			if most = max(most, classify(user, i)); most > reads {
				return escapes
			}
		}
	}
	return most
}

func (e *evaluator) useOfArgument(call *ir.Inst, arg int) use {
	effects, known := e.effectsOf(directCallee(call), call)
	switch use := effects.Args.At(arg); {
	case !known:
		return e.useOfParameter(call, arg)
	case effects.Args.IsFormatted(arg):
		return escapes
	case use == engine.Reads || use == engine.ReadsFormat || use == engine.ReadsDeep:
		return reads
	case use == engine.UsesAtExit:
		return defers
	case use == engine.Ignores:
		return ignores
	}
	return escapes
}

// useOfParameter returns the most that a direct call to a function of the module does with a pointer argument.
func (e *evaluator) useOfParameter(call *ir.Inst, arg int) use {
	g := directCallee(call)
	if g == nil || g.Kind != ir.Function || !e.isOwnCode(g) || e.mayBeReplaced(g) || g.Attrs.Naked ||
		arg >= len(g.Content.Fields) || g.Content.Fields[arg].Kind != ir.PointerKind || !g.Content.Equal(call.Elem) {
		return escapes
	}
	body, err := g.Body()
	check(err)
	param := body.Params[arg]
	if use, known := e.parameters[param]; known {
		return use
	}
	e.parameters[param] = escapes // if it calls itself
	t, most := &tracer{evaluator: e, graph: cfg.New(body), whole: true}, ignores
	if param.Attrs.ByVal != nil {
		most = reads
	}
	for _, b := range body.Blocks {
		most = max(most, mostOf(b.Insts, param, t.useOf))
	}
	e.parameters[param] = most
	return most
}

func directCallee(in *ir.Inst) *ir.Global {
	g, _ := in.Callee().(*ir.Global)
	if g == nil || g.Kind == ir.Variable {
		return nil
	}
	return g
}

// isNamedAddress reports whether v plainly points into a global, a local or a block that its own function allocates.
func (e *evaluator) isNamedAddress(v ir.Value) bool {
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
			case in.Op != ir.OpAlloca && !e.calleeEffects(in).Allocates:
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
