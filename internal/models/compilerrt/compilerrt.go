// Package compilerrt models the helpers of libgcc, compiler-rt and libatomic. It gives a result
// only where they all agree.
package compilerrt

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/internal/models/libm"
)

// Models finds the model of a helper.
func Models(g *ir.Global) *engine.Model {
	name, ok := strings.CutPrefix(g.Name, "__")
	if !ok || g.Kind != ir.Function {
		return nil
	}
	if name, ok := strings.CutPrefix(name, "atomic_"); ok {
		return atomic(name)
	}
	name = withoutModes(name)
	if name == "mulC3" || name == "divC3" {
		return complexModel(name == "mulC3")
	}
	signature, kernel := helper(name)
	if kernel == nil || !signature.Matches(g.Content) {
		return nil
	}
	model := lanewise.Model(signature.Checked(kernel))
	if strings.HasSuffix(string(signature), "p") {
		model.Effects.Args = engine.Uses{engine.Escapes, engine.Escapes, engine.Writes}
	}
	return model
}

// withoutModes replaces the one or two machine modes that end a name with I, F or C, for
// integer, float or complex. The declaration gives their widths.
func withoutModes(name string) string {
	stem := strings.TrimRight(name, "234")
	tail := name[len(stem):]
	for range 2 {
		if len(stem) < 5 {
			break
		}
		switch stem[len(stem)-2:] {
		case "si", "di", "ti":
			tail = "I" + tail
		case "hf", "bf", "sf", "df", "xf", "tf":
			tail = "F" + tail
		case "sc", "dc", "xc", "tc":
			tail = "C" + tail
		default:
			return stem + tail
		}
		stem = stem[:len(stem)-2]
	}
	return stem + tail
}

func helper(name string) (lanewise.Signature, lanewise.Kernel) {
	if signature, op := instruction(name); op != ir.OpUnknown {
		return signature, lanewise.Instruction(op)
	}
	switch name {
	case "fixFI":
		return "n:f", toInteger(ir.OpFPToSI)
	case "fixunsFI":
		return "n:f", toInteger(ir.OpFPToUI)
	case "powiF2":
		return "f:fn", libm.Powi
	case "negI2":
		return "i:i", func(l *lanewise.Lane) { l.Put(fold.NewInt(l.ArgType(0).Bits, 0).Sub(l.Bits(0), 0)) }
	case "divmodI4", "udivmodI4":
		return "i:iip", divMod(name == "divmodI4")
	case "muloI4":
		return "i:iip", mulOverflow
	case "addvI3":
		return "i:ii", trapping(ir.OpAdd)
	case "subvI3":
		return "i:ii", trapping(ir.OpSub)
	case "mulvI3":
		return "i:ii", trapping(ir.OpMul)
	case "cmpI2", "ucmpI2":
		return "n:ii", func(l *lanewise.Lane) {
			order, _ := l.Bits(0).Compare(l.Bits(1), name == "cmpI2", 0)
			l.PutInt([...]int{fold.Less: 0, fold.Equal: 1, fold.Greater: 2}[order])
		}
	case "bswapI2":
		return "i:i", func(l *lanewise.Lane) { l.Put(l.Bits(0).ReverseBytes(), 0) }
	case "popcountI2", "parityI2", "clzI2", "ctzI2", "ffsI2", "clrsbI2":
		return "n:i", func(l *lanewise.Lane) { l.PutInt(count(l, strings.TrimSuffix(name, "I2"), l.Bits(0))) }
	}
	return "", nil
}

// instruction finds a helper that stands for an instruction.
func instruction(name string) (lanewise.Signature, ir.Op) {
	switch name {
	case "mulI3":
		return "i:ii", ir.OpMul
	case "divI3":
		return "i:ii", ir.OpSDiv
	case "udivI3":
		return "i:ii", ir.OpUDiv
	case "modI3":
		return "i:ii", ir.OpSRem
	case "umodI3":
		return "i:ii", ir.OpURem
	case "ashlI3":
		return "i:in", ir.OpShl
	case "ashrI3":
		return "i:in", ir.OpAShr
	case "lshrI3":
		return "i:in", ir.OpLShr
	case "addF3":
		return "f:ff", ir.OpFAdd
	case "subF3":
		return "f:ff", ir.OpFSub
	case "mulF3":
		return "f:ff", ir.OpFMul
	case "divF3":
		return "f:ff", ir.OpFDiv
	case "negF2":
		return "f:f", ir.OpFNeg
	case "extendFF2":
		return "g:g", ir.OpFPExt
	case "truncFF2":
		return "g:g", ir.OpFPTrunc
	case "floatIF":
		return "f:n", ir.OpSIToFP
	case "floatunIF", "floatunsIF":
		return "f:n", ir.OpUIToFP
	}
	return "", ir.OpUnknown
}

// toInteger converts a float. Out of range the instruction gives poison, but each library some number.
func toInteger(op ir.Op) lanewise.Kernel {
	in := &ir.Inst{Op: op}
	return func(l *lanewise.Lane) {
		z, status := l.Apply(in)
		if status&fold.Poison != 0 {
			status = fold.Unknown
		}
		l.Put(z, status)
	}
}

func divMod(s fold.Signedness) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		x, y := l.Bits(0), l.Bits(1)
		l.Put(x.Div(y, s, 0))
		if rem, _ := x.Rem(y, s); !l.IsNull(l.Arg(2)) {
			l.StoreTyped(l.Arg(2), l.ArgType(0), l.AppendWords(nil, rem))
		}
	}
}

func mulOverflow(l *lanewise.Lane) {
	z, status := l.Bits(0).Mul(l.Bits(1), fold.NSW)
	l.Put(z, 0)
	l.StoreUint(l.Arg(2), min(l.PointerSize(), 4), arith.Bool(status != 0).Uint64())
}

func trapping(op ir.Op) lanewise.Kernel {
	return func(l *lanewise.Lane) {
		z, status := arith.IntBinary(op, fold.NSW, l.Bits(0), l.Bits(1))
		if status != 0 {
			l.Refuse(engine.NoReturn, "@%s overflows, and aborts", l.Func.Name)
		}
		l.Put(z, 0)
	}
}

func count(l *lanewise.Lane, name string, x fold.Int) int {
	switch {
	case name == "popcount":
		return x.OnesCount()
	case name == "parity":
		return x.OnesCount() % 2
	case name == "clrsb":
		return max(x.LeadingZeros(), x.Not().LeadingZeros()) - 1
	case name == "ffs":
		return (x.TrailingZeros() + 1) % (x.Width() + 1)
	case x.IsZero():
		l.Refuse(engine.UndefinedBehavior, "@%s of zero", l.Func.Name)
	case name == "clz":
		return x.LeadingZeros()
	}
	return x.TrailingZeros()
}
