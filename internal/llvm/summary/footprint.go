package summary

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A Footprint lists all that code may do through one pointer, which the code does not keep.
type Footprint []Access

// An Access is to some bytes at a fixed distance from a pointer.
type Access struct {
	Offset int64
	Size   uint64
	Kind   AccessKind
}

// An AccessKind says what happens to the bytes of an [Access].
type AccessKind uint8

// The kinds.
const (
	Load       AccessKind = iota
	Store                 // they may be written
	Update                // they may be read and written
	EditString            // they are a string that the library changes; see [engine.Effects.StringSize]
)

// A Touch is code's footprint on a variable that it names.
type Touch struct {
	Variable  *ir.Global
	Footprint Footprint
}

// Writes reports whether the code may change anything.
func (f Footprint) Writes() bool {
	return slices.ContainsFunc(f, func(a Access) bool { return a.Kind != Load })
}

// maxFieldVisits keeps the work for one pointer small, and ends a walk along an array.
const maxFieldVisits = 256

// A fieldTracer follows one address, and its distance from where it began, through a function.
type fieldTracer struct {
	*Tracer
	visited map[fieldVisit]bool
	found   Footprint
}

type fieldVisit struct {
	def    *ir.Inst
	offset int64
}

// FootprintOf returns what in, and the code that it passes the address on to, does through operand i.
func (t *Tracer) FootprintOf(in *ir.Inst, i int) (_ Footprint, isKnown bool) {
	f := fieldTracer{Tracer: t}
	isKnown = f.operand(in, i, 0)
	return f.found, isKnown
}

// FootprintOfResult returns what is done through in's result.
func (t *Tracer) FootprintOfResult(in *ir.Inst) (_ Footprint, isKnown bool) {
	f := fieldTracer{Tracer: t}
	isKnown = f.result(in, 0)
	return f.found, isKnown
}

// touchOf returns the footprint on a variable whose address, or a field's, is operand i of in.
func (t *Tracer) touchOf(in *ir.Inst, i int) (_ Touch, isKnown bool) {
	f, address, offset := fieldTracer{Tracer: t}, in.Args[i], int64(0)
	for expr, ok := address.(*ir.Expr); ok; expr, ok = address.(*ir.Expr) {
		step, isFixed := t.analysis.fixedOffset(expr.Inst)
		if !isFixed {
			return Touch{}, false
		}
		address, offset = expr.Inst.Args[0], offset+step
	}
	g, ok := address.(*ir.Global)
	if !ok || g.Kind != ir.Variable || !g.Defined || !hasFields(g.Content) || !f.operand(in, i, offset) {
		return Touch{}, false
	}
	return Touch{g, f.found}, true
}

func hasFields(t *ir.Type) bool { return t.Kind == ir.StructKind || t.Kind == ir.ArrayKind }

// fixedOffset returns how far an instruction's result lies from its first operand, if that is a constant.
func (a *Analysis) fixedOffset(in *ir.Inst) (offset int64, isFixed bool) {
	if in.Op != ir.OpGEP && in.Op != ir.OpBitCast || in.Typ.Kind != ir.PointerKind {
		return 0, false
	}
	for step := range a.m.GEPSteps(in) {
		switch index := in.Args[step.Operand].(type) {
		case *ir.Zero:
			offset += int64(step.Offset)
		case *ir.Scalar:
			offset += int64(step.Offset) + int64(step.Scale)*engine.SignExtend(index.Words[0], min(index.Typ.Bits, 64))
		default:
			return 0, false
		}
	}
	return engine.SignExtend(uint64(offset), min(a.m.Layout.Bits(in.Typ), 64)), true
}

func (f *fieldTracer) add(offset int64, size uint64, kind AccessKind) bool {
	if access := (Access{offset, size, kind}); !slices.Contains(f.found, access) {
		f.found = append(f.found, access)
	}
	return len(f.found) <= maxFieldVisits
}

func (f *fieldTracer) operand(in *ir.Inst, i int, offset int64) bool {
	sizeOf := f.analysis.m.Layout.StoreSize
	switch isAddress := i == engine.AddressOperand(in) && in.Flags&ir.Volatile == 0; {
	case in.Op == ir.OpICmp || engine.IsHint(in):
		return true
	case in.Op == ir.OpLoad && isAddress:
		return f.add(offset, sizeOf(in.Typ), Load)
	case in.Op == ir.OpStore && isAddress:
		return f.add(offset, sizeOf(in.Args[0].Type()), Store)
	case (in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg) && isAddress:
		return f.add(offset, sizeOf(in.Args[1].Type()), Update)
	case in.Op == ir.OpStore && i == 0 && f.whole:
		return f.throughLocal(in.Args[1], offset)
	case f.whole && (in.Op == ir.OpPhi || in.Op == ir.OpSelect):
		return f.result(in, offset)
	case in.Op.IsCall() && i > 0 && i <= len(in.CallArgs()):
		return f.argument(in, i-1, offset)
	}
	step, isFixed := f.analysis.fixedOffset(in)
	return isFixed && i == 0 && f.result(in, offset+step)
}

func (f *fieldTracer) result(def *ir.Inst, offset int64) bool {
	return f.eachUse(def, offset, func(user *ir.Inst, i int) bool { return f.operand(user, i, offset) })
}

// throughLocal follows an address that is stored in a local, to each load of that.
func (f *fieldTracer) throughLocal(address ir.Value, offset int64) bool {
	local, ok := address.(*ir.Inst)
	return ok && local.Op == ir.OpAlloca && f.eachUse(local, offset, func(user *ir.Inst, i int) bool {
		if user.Op == ir.OpLoad {
			return user.Typ.Kind == ir.PointerKind && f.result(user, offset)
		}
		return user.Op == ir.OpStore && i == 1 && user.Args[0].Type().Kind == ir.PointerKind || engine.IsHint(user)
	})
}

func (f *fieldTracer) eachUse(def *ir.Inst, offset int64, follow func(user *ir.Inst, i int) bool) bool {
	users, visit := f.graph.Users(def), fieldVisit{def, offset}
	switch {
	case f.visited[visit]:
		return true // its first visit answers for it
	case len(f.visited) == maxFieldVisits || len(users) > maxFieldVisits:
		return false
	case f.visited == nil:
		f.visited = map[fieldVisit]bool{}
	}
	f.visited[visit] = true
	return allUses(users, def, follow)
}

func allUses(users []*ir.Inst, def ir.Value, follow func(user *ir.Inst, i int) bool) bool {
	for _, user := range users {
		for i, arg := range user.Args {
			if arg == def && !follow(user, i) {
				return false
			}
		}
	}
	return true
}

func (f *fieldTracer) argument(call *ir.Inst, arg int, offset int64) bool {
	footprint, isKnown := f.analysis.FootprintOfArgument(call, arg, func(v ir.Value) (uint64, bool) {
		count, ok := v.(*ir.Scalar)
		if !ok {
			return 0, false
		}
		return count.Words[0], true
	})
	if !isKnown || f.analysis.MayReturn(call, arg) && len(f.graph.Users(call)) > 0 {
		return false
	}
	return !slices.ContainsFunc(footprint, func(a Access) bool { return !f.add(offset+a.Offset, a.Size, a.Kind) })
}

// MayReturn reports whether the result of a call may point into the footprint of an argument.
func (a *Analysis) MayReturn(call *ir.Inst, arg int) bool {
	return arg == 0 && call.Typ.Kind == ir.PointerKind && a.CalleeEffects(call).Known
}

// FootprintOfArgument returns what a direct call does through a pointer argument, but for what
// [Analysis.MayReturn] tells. valueOf gives the value of another argument, if that is known.
func (a *Analysis) FootprintOfArgument(call *ir.Inst, arg int, valueOf func(ir.Value) (uint64, bool)) (_ Footprint, isKnown bool) {
	effects, isLibrary := a.EffectsOf(call.DirectCallee(), call)
	switch {
	case !isLibrary:
		return a.footprintOfParameter(call, arg)
	case arg == 0 && effects.StringSize != 0:
		return Footprint{{0, effects.StringSize, EditString}}, true
	}
	bound := effects.Bounds.Of(arg)
	size, isKnown := bound.Size, bound.Size != 0
	if bound.SizeArg != 0 && bound.SizeArg < len(call.CallArgs()) {
		size, isKnown = valueOf(call.CallArgs()[bound.SizeArg])
	}
	if bound.OnlyReads {
		return Footprint{{0, size, Load}}, isKnown
	}
	return Footprint{{0, size, Store}}, isKnown
}

// A parameterFootprint is the remembered answer for one parameter.
type parameterFootprint struct {
	Footprint
	isKnown bool
}

func (a *Analysis) footprintOfParameter(call *ir.Inst, arg int) (_ Footprint, isKnown bool) {
	body := a.calleeBody(call, arg)
	if body == nil || body.Params[arg].Attrs.ByVal != nil {
		return nil, false
	}
	param := body.Params[arg]
	if _, isSettled := a.footprints[param]; !isSettled {
		a.footprints[param] = parameterFootprint{} // if it calls itself
		f := fieldTracer{Tracer: &Tracer{analysis: a, graph: cfg.New(body), whole: true}}
		isKnown := !slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool {
			return !allUses(b.Insts, param, func(user *ir.Inst, i int) bool { return f.operand(user, i, 0) })
		})
		a.footprints[param] = parameterFootprint{f.found, isKnown}
	}
	return a.footprints[param].Footprint, a.footprints[param].isKnown
}
