package partial

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/flow"
	"github.com/globalopt/globalopt/internal/ir"
)

// A use is what an instruction does with one operand. A later one covers the earlier ones.
type use uint8

const (
	ignores use = iota // compares it, or passes it to something that does not look
	reads              // only loads through it
	defers             // hands it to an exit handler
	escapes
)

// useOf classifies operand i of in, following the addresses computed from it.
func (e *evaluator) useOf(graph *flow.Graph, in *ir.Inst, i int) use {
	switch {
	case in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0:
		return reads
	case in.Op == ir.OpICmp || in.Op == ir.OpLandingPad || engine.IsHint(in):
		return ignores
	case in.Op == ir.OpGEP && i == 0 || in.Op == ir.OpBitCast:
		return e.useOfResult(graph, in)
	case in.Op.IsCall() && i > 0 && i <= len(in.CallArgs()):
		return e.useOfArgument(in, i-1)
	}
	return escapes
}

// useOfResult returns the most that any instruction does with in's result.
func (e *evaluator) useOfResult(graph *flow.Graph, in *ir.Inst) use {
	most := ignores
	for _, user := range graph.Users(in) {
		for k, arg := range user.Args {
			if arg != ir.Value(in) {
				continue
			}
			if user.ID <= in.ID { // following only later uses is sure to end
				return escapes
			}
			if most = max(most, e.useOf(graph, user, k)); most > reads {
				return escapes
			}
		}
	}
	return most
}

func (e *evaluator) useOfArgument(call *ir.Inst, arg int) use {
	effects, known := e.effectsOf(directCallee(call), call)
	followsFormat := strings.ContainsRune(effects.Args[:min(arg, len(effects.Args))], 'f')
	switch use := letter(effects, arg); {
	case !known || followsFormat:
		return escapes
	case use == 'r' || use == 'f' || use == 'R':
		return reads
	case use == 'd':
		return defers
	case use == '-':
		return ignores
	}
	return escapes
}

func directCallee(in *ir.Inst) *ir.Global {
	g, _ := in.Callee().(*ir.Global)
	if g == nil || g.Kind == ir.Variable {
		return nil
	}
	return g
}

func letter(effects engine.Effects, arg int) byte {
	switch {
	case effects.Args == "":
		return 'e'
	case arg >= len(effects.Args) && strings.HasSuffix(effects.Args, "f"):
		return 'r'
	}
	return effects.Args[min(arg, len(effects.Args)-1)]
}

// isNamedAddress reports whether v plainly points into a global or a local.
func isNamedAddress(v ir.Value) bool {
	for range 32 {
		switch in := v.(type) {
		case *ir.Param:
			return false
		case *ir.Inst:
			if in.Op != ir.OpGEP && in.Op != ir.OpBitCast {
				return in.Op == ir.OpAlloca
			}
			v = in.Args[0]
		default:
			return true
		}
	}
	return false
}

// isAbsolute reports whether v is a constant address that is no symbol's, such as one in ROM.
func isAbsolute(v ir.Value) bool {
	_, absolute := v.(*ir.Expr)
	ir.VisitGlobals(v, func(*ir.Global) { absolute = false })
	return absolute
}
