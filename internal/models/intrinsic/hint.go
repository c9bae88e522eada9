package intrinsic

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// hintModel finds an intrinsic that speaks to the compiler, or that computes nothing.
func hintModel(name string) *engine.Model {
	model := &engine.Model{Effects: lanewise.Pure}
	switch name {
	case "expect", "expect.with.probability", "annotation", "ptr.annotation", "ssa.copy", "arithmetic.fence",
		"launder.invariant.group", "strip.invariant.group", "threadlocal.address":
		model.Eval = func(c *engine.Call) { c.Return(c.Words(0)...) }
		model.Effects.Args = engine.Uses{engine.Escapes, engine.Ignores}
	case "var.annotation", "codeview.annotation", "prefetch", "fake.use":
		model.Eval = func(*engine.Call) {}
	case "is.constant":
		model.Eval = isConstant
	case "objectsize":
		model.Eval = objectSize
	case "public.type.test":
		model.Eval = func(c *engine.Call) { c.ReturnUint(1) }
	case "get.rounding", "flt.rounds":
		model.Eval = func(c *engine.Call) {
			c.NeedRoundingMode()
			c.ReturnUint(1)
		}
	case "trap", "debugtrap", "ubsantrap":
		model.Eval = func(c *engine.Call) { c.Refuse(engine.NoReturn, "@%s", c.Func.Name) }
	case "set.rounding", "set.fpenv", "reset.fpenv", "set.fpmode", "reset.fpmode", "aarch64.set.fpcr", "arm.set.fpscr":
		model.Effects.Rounding = true
	case "x86.sse.ldmxcsr":
		model.Effects = engine.Effects{Known: true, Args: engine.Uses{engine.Reads}, Rounding: true, CopiesPointers: true}
	case "get.fpenv", "get.fpmode", "readcyclecounter", "readsteadycounter", "x86.rdtsc":
	default:
		return nil
	}
	return model
}

// isConstant answers as a code generator does: the optimizer has had its chance.
func isConstant(c *engine.Call) {
	c.ReturnUint(0)
	if c.Inst != nil && c.NumArgs() == 1 && isManifest(c.Inst.CallArgs()[0]) {
		c.ReturnUint(1)
	}
}

func isManifest(v ir.Value) bool {
	switch v.(type) {
	case *ir.Inst, *ir.Param:
		return false
	}
	manifest := true
	ir.VisitGlobals(v, func(*ir.Global) { manifest = false })
	return manifest
}

// objectSize answers as a code generator does, which sees only as far as the operand's definition.
func objectSize(c *engine.Call) {
	wantsLeast, nullIsUnknown, dynamic := c.Uint(1) != 0, c.Uint(2) != 0, c.Uint(3) != 0
	if c.Inst == nil {
		c.Refuse(engine.Unsupported, "@%s is called through a pointer", c.Func.Name)
	}
	var visible bool
	switch root := rootOf(c.Inst.CallArgs()[0], dynamic).(type) {
	case *ir.Zero:
		wantsLeast = wantsLeast || !nullIsUnknown
	case *ir.Global:
		visible = root.Kind == ir.Variable && root.Defined && !root.IsInterposable()
	case *ir.Param:
		visible = root.Attrs.ByVal != nil
	case *ir.Inst:
		visible = root.Op == ir.OpAlloca && (dynamic || allManifest(root.Args))
		if root.Op != ir.OpAlloca && root.Op != ir.OpLoad && root.Op != ir.OpGEP && !c.Machine.Config.Process {
			c.Refuse(engine.Unsupported, "the result of @%s depends on the optimizer", c.Func.Name)
		}
	}
	switch p := c.Arg(0); {
	case visible:
		size := c.Object(p).Size()
		c.ReturnUint(size - min(p.Bits, size))
	case wantsLeast:
		c.ReturnUint(0)
	default:
		c.ReturnInt(-1)
	}
}

// rootOf follows a pointer back through casts and constant offsets, or any offsets if dynamic.
func rootOf(v ir.Value, dynamic bool) ir.Value {
	for {
		in, _ := v.(*ir.Inst)
		if expr, ok := v.(*ir.Expr); ok {
			in = expr.Inst
		}
		if in == nil || in.Op != ir.OpBitCast && (in.Op != ir.OpGEP || !dynamic && !allManifest(in.Args[1:])) {
			return v
		}
		v = in.Args[0]
	}
}

func allManifest(values []ir.Value) bool {
	for _, v := range values {
		if !isManifest(v) {
			return false
		}
	}
	return true
}
