// Package lanewise turns arithmetic on scalars into models of calls on scalars and vectors.
//
// A [Kernel] reads one lane of each operand and puts one lane of each result. What a
// [fold.Status] means for a call is decided here, once: poison flows on, and a result that the
// target, the rounding mode or errno has a say in stays for run time.
package lanewise

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Kernel computes one lane. For a struct result it puts each field in turn.
type Kernel func(*Lane)

// A Lane is a call, narrowed to one lane of its vector operands.
type Lane struct {
	*engine.Call
	Target arith.Target
	// Index is the lane that operands are read from. A reduction moves it itself.
	Index int

	read    []fold.Float // the float operands so far
	fields  [2][]engine.Value
	field   int
	scratch []uint64
}

// Pure is the effect of a function that dereferences none of its arguments.
var Pure = engine.Effects{Known: true, Args: engine.AllIgnored}

// Model returns the model that runs kernel once for each lane of the result.
// A lane with an operand that is poison, or has no defined bit, is the same.
func Model(kernel Kernel) *engine.Model { return model(kernel, true) }

// Masking is [Model] for a kernel whose result can be defined although an operand is not.
func Masking(kernel Kernel) *engine.Model { return model(kernel, false) }

func model(kernel Kernel, undefinedFlows bool) *engine.Model {
	l := new(Lane) // kernels make no calls, so one is enough
	// An operand may be an address, and come back out as the result, so it escapes.
	return &engine.Model{Effects: engine.Effects{Known: true}, Eval: func(c *engine.Call) {
		result := c.ResultType()
		if result.Kind == ir.StructKind && len(result.Fields) > 0 {
			result = result.Fields[0]
		}
		l.Call, l.Target = c, c.Machine.Target.For(result)
		l.fields[0], l.fields[1] = l.fields[0][:0], l.fields[1][:0]
		for index := range result.Lanes() {
			l.Index, l.field, l.read = index, 0, l.read[:0]
			if word, ok := l.meaningless(undefinedFlows); ok {
				l.fill(word)
			} else {
				kernel(l)
			}
		}
		c.Charge(uint64(result.Lanes() - 1))
		l.fields[0] = append(l.fields[0], l.fields[1]...)
		c.Return(l.fields[0]...)
	}}
}

// meaningless returns a word of an operand that leaves nothing to compute.
func (l *Lane) meaningless(undefinedFlows bool) (engine.Value, bool) {
	for i := range l.NumArgs() {
		for _, word := range l.Raw(i) {
			if word.Tag == 0 {
				continue
			}
			switch t := l.ArgType(i).Lane(); {
			case t.Kind == ir.OpaqueKind:
			case word.Kind() == memory.Poison:
				return word, true
			case undefinedFlows && word.Kind() == memory.Undefined && ^word.UndefinedBits()<<max(64-t.Bits, 0) == 0:
				return memory.Undef(), true
			}
		}
	}
	return engine.Value{}, false
}

func (l *Lane) fill(word engine.Value) {
	if !strings.HasPrefix(l.Func.Name, "llvm.") {
		l.Plain(word) // passing it to a library is undefined behaviour
	}
	types := []*ir.Type{l.ResultType()}
	if types[0].Kind == ir.StructKind {
		types = types[0].Fields
	}
	for _, t := range types {
		l.PutRaw(slices.Repeat([]engine.Value{word}, l.Machine.WordCount(t.Lane()))...)
	}
}

// Raw returns the words of operand i, whatever their kinds. A scalar serves for every lane.
func (l *Lane) Raw(i int) []engine.Value {
	words, t := l.Words(i), l.ArgType(i)
	if t.Kind != ir.VectorKind {
		return words
	}
	if l.Index >= t.Lanes() {
		l.Mistyped()
	}
	n := len(words) / t.Lanes()
	return words[l.Index*n:][:n]
}

// Mistyped refuses a call whose types are not those of the function that it names.
func (l *Lane) Mistyped() {
	l.Refuse(engine.Unsupported, "@%s is called with unexpected types", l.Func.Name)
}

// Bits returns operand i, an integer or the encoding of a float. Undefined bits read as zero,
// which is sound whether or not the result depends on them.
func (l *Lane) Bits(i int) fold.Int {
	raw, t := l.Raw(i), l.ArgType(i).Lane()
	if len(raw) == 1 && raw[0].Tag == 0 && t.Bits > 0 {
		return fold.IntFromWords(t.Bits, raw[0].Bits)
	}
	if n := uint64(len(raw)); n > 2 { // wide arithmetic is quadratic
		l.Charge(n + n*n/64)
	}
	words := l.scratch[:0]
	for _, word := range raw {
		if word.Kind() != memory.Plain && word.Kind() != memory.Undefined {
			word.Bits = l.Plain(word)
		}
		words = append(words, word.Bits)
	}
	l.scratch = words
	return fold.IntFromWords(l.Machine.Layout.Bits(t), words...)
}

// Float returns operand i. All that are read so must have one format.
func (l *Lane) Float(i int) fold.Float {
	x := l.Format(l.ArgType(i)).FromBits(l.Bits(i))
	if l.read = append(l.read, x); x.Format() != l.read[0].Format() {
		l.Mistyped()
	}
	if x.Format().Width() > 64 {
		l.Exert(arith.SpanEffort(x))
	}
	return x
}

// Format returns the format of a float type, or of its lanes.
func (l *Lane) Format(t *ir.Type) fold.Format {
	format, ok := arith.FormatOf(t.Lane())
	if !ok {
		l.Refuse(engine.Unsupported, "@%s on %s", l.Func.Name, t)
	}
	return format
}

// NextType returns the integer or float type of what is to be put next.
func (l *Lane) NextType() *ir.Type {
	t := l.ResultType()
	if t.Kind == ir.StructKind && l.field < len(t.Fields) {
		t = t.Fields[l.field]
	}
	if t.Lane().Bits == 0 {
		l.Mistyped()
	}
	return t.Lane()
}

// PutRaw gives the words of the next result.
func (l *Lane) PutRaw(words ...engine.Value) {
	if l.field == len(l.fields) {
		l.Mistyped()
	}
	l.fields[l.field] = append(l.fields[l.field], words...)
	l.field++
}

// Put gives the bits of the next result.
func (l *Lane) Put(z fold.Int, status fold.Status) {
	if l.Inst != nil && l.Inst.Flags&(ir.NoNaNs|ir.NoInfs) != 0 {
		for _, x := range l.read {
			status |= arith.FastMathStatus(l.Inst.Flags, x)
		}
	}
	l.CheckStatus(status)
	var buf [2]engine.Value
	words := l.AppendWords(buf[:0], z)
	if status&fold.Poison != 0 {
		for i := range words {
			words[i] = l.Poison()
		}
	}
	l.PutRaw(words...)
}

// AppendWords appends the words of z.
func (l *Lane) AppendWords(words []engine.Value, z fold.Int) []engine.Value {
	n := (z.Width() + 63) / 64
	l.scratch = slices.Grow(l.scratch[:0], n)[:n]
	z.PutWords(l.scratch)
	for _, bits := range l.scratch {
		words = append(words, memory.Bits(bits))
	}
	return words
}

// PutInt gives a small number as the next result, at that result's width.
func (l *Lane) PutInt(n int) { l.Put(fold.NewInt(l.NextType().Bits, int64(n)), 0) }

// PutBool gives 1 or 0 as the next result.
func (l *Lane) PutBool(b bool) { l.PutInt(int(arith.Bool(b).Uint64())) }

// PutFloat gives the next result, computed by arithmetic on the operands read so far.
func (l *Lane) PutFloat(z fold.Float, status fold.Status) {
	if l.Inst != nil {
		status |= arith.FastMathStatus(l.Inst.Flags, z)
	}
	l.Put(z.Bits(), l.Target.Doubt(status, z, l.read...))
}
