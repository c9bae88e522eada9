package arith_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

var (
	x86        = arith.TargetOf(&ir.Module{Triple: native.Triple})
	floatTypes = []*ir.Type{ir.Half, ir.BFloat, ir.Float, ir.Double, ir.FP80, ir.FP128}
)

type operation struct {
	in       ir.Inst
	from, to *ir.Type
	operands int
}

func allOperations() (all []operation) {
	add := func(op ir.Op, pred ir.Pred, from, to *ir.Type, operands int) {
		all = append(all, operation{ir.Inst{Op: op, Pred: pred}, from, to, operands})
	}
	widths := []int{1, 7, 8, 16, 32, 33, 64, 65, 128, 200}
	for _, width := range widths {
		t := ir.Int(width)
		for op := ir.OpAdd; op <= ir.OpXor; op++ {
			add(op, 0, t, t, 2)
		}
		for pred := ir.EQ; pred <= ir.SLE; pred++ {
			add(ir.OpICmp, pred, t, ir.I1, 2)
		}
		for _, wider := range widths[slices.Index(widths, width)+1:] {
			add(ir.OpZExt, 0, t, ir.Int(wider), 1)
			add(ir.OpSExt, 0, t, ir.Int(wider), 1)
			add(ir.OpTrunc, 0, ir.Int(wider), t, 1)
		}
	}
	for _, t := range floatTypes {
		for op := ir.OpFAdd; op <= ir.OpFRem; op++ {
			if op != ir.OpFRem || t != ir.FP128 { // clang calls the fmodl of another format
				add(op, 0, t, t, 2)
			}
		}
		add(ir.OpFNeg, 0, t, t, 1)
		for pred := ir.FFalse; pred <= ir.FTrue; pred++ {
			add(ir.OpFCmp, pred, t, ir.I1, 2)
		}
		for _, width := range []int{1, 8, 32, 33, 64, 128} {
			add(ir.OpFPToUI, 0, t, ir.Int(width), 1)
			add(ir.OpFPToSI, 0, t, ir.Int(width), 1)
			add(ir.OpUIToFP, 0, ir.Int(width), t, 1)
			add(ir.OpSIToFP, 0, ir.Int(width), t, 1)
		}
		for _, wider := range floatTypes {
			if wider.Bits > t.Bits {
				add(ir.OpFPExt, 0, t, wider, 1)
				if t != ir.BFloat { // older run-time libraries lack these
					add(ir.OpFPTrunc, 0, wider, t, 1)
				}
			}
		}
	}
	add(ir.OpFPTrunc, 0, ir.Float, ir.BFloat, 1)
	return all
}

func (o *operation) snippet() native.Snippet {
	source := native.Ints(o.from.Bits)
	if format, ok := arith.FormatOf(o.from); ok {
		source = native.Floats(format)
	}
	s := native.Snippet{Result: o.to.String(), Params: slices.Repeat([]string{o.from.String()}, o.operands)}
	switch op := o.in.Op; {
	case op.IsCast():
		s.Code = fmt.Sprintf("%%r = %v %v %%a to %v", op, o.from, o.to)
	case op == ir.OpFNeg:
		s.Code = fmt.Sprintf("%%r = fneg %v %%a", o.from)
	case op == ir.OpICmp || op == ir.OpFCmp:
		s.Code = fmt.Sprintf("%%r = %v %v %v %%a, %%b", op, o.in.Pred, o.from)
	default:
		s.Code = fmt.Sprintf("%%r = %v %v %%a, %%b", op, o.from)
	}
	s.Inputs = slices.DeleteFunc(native.Inputs(300, slices.Repeat([]native.Source{source}, o.operands)...), func(input []fold.Int) bool {
		_, outcome := o.lane(input)
		return outcome > arith.Inexact
	})
	return s
}

func (o *operation) lane(input []fold.Int) (fold.Int, arith.Outcome) {
	words := native.Operands(input)
	var dst [8]uint64
	outcome := arith.Lane(x86, &o.in, o.from, o.to, dst[:], words[:8], words[8:16])
	return fold.IntFromWords(o.to.Bits, dst[:]...), outcome
}

func TestLaneMatchesCompiledCode(t *testing.T) {
	operations := allOperations()
	snippets := make([]native.Snippet, len(operations))
	for i := range operations {
		snippets[i] = operations[i].snippet()
	}
	// Few run-time libraries have this one, which rounds a float to its upper half.
	snippets[0].Decls = []string{`void @llvm.donothing()
define weak bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %nan = fcmp uno float %x, %x
  %pick = select i1 %nan, i32 %quiet, i32 %rounded
  %short = trunc i32 %pick to i16
  %r = bitcast i16 %short to bfloat
  ret bfloat %r
}`}
	for _, level := range []string{"-O0", "-O2"} {
		for i, outputs := range native.Run(t, snippets, level) {
			checkOutputs(t, level, &operations[i], snippets[i], outputs)
		}
	}
}

func checkOutputs(t *testing.T, level string, o *operation, s native.Snippet, outputs []native.Output) {
	if len(outputs) < 10 {
		t.Errorf("%s: only %d inputs have a result", s.Code, len(outputs))
	}
	for j, out := range outputs {
		got, outcome := o.lane(s.Inputs[j])
		if want := fold.IntFromWords(o.to.Bits, out.Words[:]...); !got.Equal(want) {
			t.Errorf("%s %s on %x = %x, want %x", level, s.Code, hex(s.Inputs[j]...), hex(got), hex(want))
			return
		}
		rounded := fold.Status(out.Raised)&fold.Inexact != 0
		if o.in.Op.IsFloatBinary() && !got.IsZero() && o.in.Op != ir.OpFRem && o.to.Bits > 16 && rounded != (outcome == arith.Inexact) {
			t.Errorf("%s %s on %x: outcome %v, but rounded is %v", level, s.Code, hex(s.Inputs[j]...), outcome, rounded)
			return
		}
	}
}

func hex(values ...fold.Int) (all []any) {
	for _, v := range values {
		all = append(all, v.Big(fold.Unsigned))
	}
	return all
}

func TestOutcomes(t *testing.T) {
	const one, three, inf, nan, subnormal = 0x3f800000, 0x40400000, 0x7f800000, 0x7fc00000, 1
	function := func(triple, key, value string) arith.Target {
		g := &ir.Global{Kind: ir.Function, Defined: true, Attrs: ir.FuncAttrs{Strings: map[string]string{key: value}}}
		return arith.TargetOf(&ir.Module{Triple: triple, Globals: []*ir.Global{g}})
	}
	for _, tt := range []struct {
		name   string
		target arith.Target
		in     ir.Inst
		typ    *ir.Type
		a, b   uint64
		want   arith.Outcome
	}{
		{"add nsw", x86, ir.Inst{Op: ir.OpAdd, Flags: ir.NSW}, ir.I8, 127, 1, arith.Poison},
		{"add nuw", x86, ir.Inst{Op: ir.OpAdd, Flags: ir.NUW}, ir.I8, 127, 1, arith.Exact},
		{"sub nuw", x86, ir.Inst{Op: ir.OpSub, Flags: ir.NUW}, ir.I8, 0, 1, arith.Poison},
		{"lshr exact", x86, ir.Inst{Op: ir.OpLShr, Flags: ir.Exact}, ir.I8, 3, 1, arith.Poison},
		{"or disjoint", x86, ir.Inst{Op: ir.OpOr, Flags: ir.Disjoint}, ir.I8, 3, 1, arith.Poison},
		{"zext nneg", x86, ir.Inst{Op: ir.OpZExt, Flags: ir.NonNeg}, ir.I8, 128, 0, arith.Poison},
		{"icmp samesign", x86, ir.Inst{Op: ir.OpICmp, Pred: ir.ULT, Flags: ir.SameSign}, ir.I8, 128, 0, arith.Poison},
		{"srem overflow", x86, ir.Inst{Op: ir.OpSRem}, ir.I8, 128, 255, arith.Undefined},
		{"fadd nnan", x86, ir.Inst{Op: ir.OpFAdd, Flags: ir.NoNaNs}, ir.Float, nan, one, arith.Poison},
		{"fdiv ninf", x86, ir.Inst{Op: ir.OpFDiv, Flags: ir.NoInfs}, ir.Float, one, 0, arith.Poison},
		{"x-x has the sign of the rounding mode", x86, ir.Inst{Op: ir.OpFSub}, ir.Float, one, one, arith.Inexact},
		{"0+0 does not", x86, ir.Inst{Op: ir.OpFAdd}, ir.Float, 0, 0, arith.Exact},
		{"two NaNs that may be swapped", x86, ir.Inst{Op: ir.OpFAdd}, ir.Float, nan, nan + 1, arith.Unsupported},
		{"ppc_fp128", x86, ir.Inst{Op: ir.OpFAdd}, ir.PPCFP128, 0, 0, arith.Unsupported},
		{"NaN on wasm", function("wasm32", "", ""), ir.Inst{Op: ir.OpFSub}, ir.Float, inf, inf, arith.Unsupported},
		{"NaN on AArch64", function("arm64-apple-macosx", "", ""), ir.Inst{Op: ir.OpFSub}, ir.Float, inf, inf, arith.Exact},
		{"x87 rounding", function("i686-linux-gnu", "target-features", "+x87"), ir.Inst{Op: ir.OpFDiv}, ir.Float, one, three, arith.Unsupported},
		{"SSE rounding", function("i686-linux-gnu", "target-features", "+sse2,+x87"), ir.Inst{Op: ir.OpFDiv}, ir.Float, one, three, arith.Inexact},
		{"flush to zero", function(native.Triple, "denormal-fp-math", "preserve-sign,preserve-sign"), ir.Inst{Op: ir.OpFMul}, ir.Float, one, subnormal, arith.Unsupported},
	} {
		if got := arith.Lane(tt.target, &tt.in, tt.typ, tt.typ, make([]uint64, 2), []uint64{tt.a}, []uint64{tt.b}); got != tt.want {
			t.Errorf("%s: outcome %d, want %d", tt.name, got, tt.want)
		}
	}
}

func TestCommonTypesDoNotAllocate(t *testing.T) {
	for _, o := range allOperations() {
		if max(o.from.Bits, o.to.Bits) > 128 || o.from.Name != "" && o.from.Bits > 64 {
			continue
		}
		a, b, dst := []uint64{0x4009_21fb_4049_0fdb, 0}, []uint64{3, 0}, make([]uint64, 2)
		if n := testing.AllocsPerRun(1, func() { arith.Lane(x86, &o.in, o.from, o.to, dst, a, b) }); n != 0 {
			t.Errorf("%v from %v to %v allocates %v times", o.in.Op, o.from, o.to, n)
		}
	}
}

func BenchmarkLane(b *testing.B) {
	for _, o := range []operation{
		{in: ir.Inst{Op: ir.OpMul}, from: ir.Int(128)},
		{in: ir.Inst{Op: ir.OpURem}, from: ir.Int(128)},
		{in: ir.Inst{Op: ir.OpFAdd}, from: ir.Double},
		{in: ir.Inst{Op: ir.OpFDiv}, from: ir.Double},
	} {
		b.Run(fmt.Sprint(o.in.Op, " ", o.from), func(b *testing.B) {
			x, y, dst := []uint64{0x400921fb54442d18, 5}, []uint64{0x4005bf0a8b145769, 0}, make([]uint64, 2)
			for b.Loop() {
				arith.Lane(x86, &o.in, o.from, o.from, dst, x, y)
			}
		})
	}
}
