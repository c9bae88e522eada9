package evaluator

import (
	"math"
	"math/big"
	"slices"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/memory"
)

// A Value is a typed LLVM value: a number, a pointer, or a struct, array or vector of values. It
// never changes. A pointer means something only to the instance that it came from.
// The zero Value is the result of a void function.
//
// Where this package takes a value as any, these stand for one of the type that is needed:
//
//	integer    a Go integer, *big.Int or fold.Int that fits, signed or unsigned; bool for i1
//	float      float32 or float64, rounded to nearest; fold.Float
//	pointer    string or []byte, copied to a new heap block with a terminating zero
//	aggregate  a Go slice, array or struct of its members; string or []byte for an array of i8,
//	           padded with zeros
//	any type   a Value, an llir constant or global, nil for zero, or Text in a Program's instance
type Value struct {
	constant ir.Value // in which a held may stand for any scalar
	module   *ir.Module
}

// Constant is the name of [Value] in a [Result], whose pointers are only names.
type Constant = Value

// A held is a scalar that only its machine understands: a pointer, or a function of addresses.
type held struct {
	typ     *ir.Type
	words   []engine.Value
	machine *engine.Machine
	global  *ir.Global // that it points into, if any
}

func (h *held) Type() *ir.Type { return h.typ }

// isPointer reports whether h is an offset into an object, though its type may be an integer.
func (h *held) isPointer() bool { return len(h.words) == 1 && h.words[0].Kind() == memory.Pointer }

// valueOf makes a value of the machine's words.
func valueOf(m *engine.Machine, t *ir.Type, words []engine.Value) Value {
	if t.Kind == ir.VoidKind {
		return Value{}
	}
	return Value{constantOf(m, t, words), m.Module}
}

func constantOf(m *engine.Machine, t *ir.Type, words []engine.Value) ir.Value {
	switch {
	case t.Kind == ir.OpaqueKind:
		return &ir.Undef{Typ: t}
	case len(words) == 0:
		return &ir.Zero{Typ: t}
	case !t.IsScalar():
		aggregate := &ir.Aggregate{Typ: t, Elems: make([]ir.Value, t.Members())}
		for i := range aggregate.Elems {
			count := m.WordCount(t.Member(i))
			aggregate.Elems[i], words = constantOf(m, t.Member(i), words[:count]), words[count:]
		}
		return aggregate
	case words[0].Kind() != memory.Pointer:
		if c, ok := m.Export(t, words); ok {
			return c
		}
	}
	return &held{typ: t, words: slices.Clone(words), machine: m, global: m.GlobalAt(words[0])}
}

// replaceHeld returns c with each held in it replaced.
func replaceHeld(c ir.Value, replace func(*held) ir.Value) ir.Value {
	switch c := c.(type) {
	case *held:
		return replace(c)
	case *ir.Aggregate:
		elems := make([]ir.Value, len(c.Elems))
		for i, elem := range c.Elems {
			elems[i] = replaceHeld(elem, replace)
		}
		return &ir.Aggregate{Typ: c.Typ, Elems: elems}
	}
	return c
}

// String spells v as LLVM does, with its type: "i32 832040", or "void". An object that has no name
// is shown as @heap, @stack or @library.
func (v Value) String() string {
	if v.constant == nil {
		return "void"
	}
	named := replaceHeld(v.constant, func(h *held) ir.Value {
		if !h.isPointer() {
			return &ir.Verbatim{Typ: h.typ, Text: "(depends on an address)"}
		}
		base := h.global
		if base == nil {
			name := [...]string{memory.Static: "library", memory.Stack: "stack", memory.Heap: "heap"}[h.words[0].Tag.Region()]
			base = &ir.Global{Name: name, Typ: v.module.PointerTo(ir.I8, h.typ.AddrSpace)}
		}
		return h.address(base)
	})
	return v.constant.Type().String() + " " + irtext.FormatConstant(v.module, named)
}

func (h *held) address(base *ir.Global) ir.Value {
	return &ir.Address{Typ: h.typ, Base: base, Offset: engine.SignExtend(h.words[0].Bits, h.machine.Layout.Bits(h.typ))}
}

// number returns nil unless v is a known integer or float.
func (v Value) number() *ir.Scalar {
	switch c := v.constant.(type) {
	case *ir.Scalar:
		return c
	case *ir.Zero:
		if c.Typ.Kind == ir.IntKind || c.Typ.Kind == ir.FloatKind {
			return ir.ConstInt(c.Typ, 0)
		}
	}
	return nil
}

// Int returns the value of an integer, read as signed or unsigned, and false for anything else.
func (v Value) Int(s fold.Signedness) (*big.Int, bool) {
	n := v.number()
	if n == nil || n.Typ.Kind != ir.IntKind {
		return nil, false
	}
	return fold.IntFromWords(n.Typ.Bits, n.Words...).Big(s), true
}

// Float returns the value of a float, and false for anything else.
func (v Value) Float() (fold.Float, bool) {
	if n := v.number(); n != nil {
		if format, ok := arith.FormatOf(n.Typ); ok {
			return format.FromWords(n.Words...), true
		}
	}
	return fold.Float{}, false
}

// Int64 returns the low 64 bits of an integer, read as signed, or 0 for anything else.
// An i1 is 0 or 1.
func (v Value) Int64() int64 {
	switch n := v.number(); {
	case n == nil || n.Typ.Kind != ir.IntKind:
		return 0
	case n.Typ.Bits == 1:
		return int64(n.Words[0])
	default:
		return n.Int64()
	}
}

// Float64 returns a float, rounded to nearest, or 0 for anything else.
func (v Value) Float64() float64 {
	if x, ok := v.Float(); ok {
		return x.Float64()
	}
	return 0
}

// IsNull reports whether v is the null pointer.
func (v Value) IsNull() bool {
	zero, ok := v.constant.(*ir.Zero)
	return ok && zero.Typ.Kind == ir.PointerKind
}

// Add returns the pointer n bytes further into v's object, or the zero Value if v points into none.
func (v Value) Add(n int64) Value {
	h, ok := v.constant.(*held)
	if !ok || !h.isPointer() {
		return Value{}
	}
	moved, p := *h, h.words[0].Add(uint64(n))
	p.Bits &= ^uint64(0) >> (64 - h.machine.Layout.Bits(h.typ))
	moved.words = []engine.Value{p}
	return Value{&moved, v.module}
}

// Len returns how many members a struct, array or vector has, or 0 for anything else.
func (v Value) Len() int {
	if v.constant == nil {
		return 0
	}
	return int(min(v.constant.Type().Members(), math.MaxInt))
}

// Index returns member i of a struct, array or vector, or the zero Value if there is none.
func (v Value) Index(i int) Value {
	if i < 0 || i >= v.Len() {
		return Value{}
	}
	var member ir.Value
	switch t := v.constant.Type().Member(i); c := v.constant.(type) {
	case *ir.Aggregate:
		member = c.Elems[i]
	case *ir.Data:
		size := t.Bits / 8
		member = &ir.Scalar{Typ: t, Words: []uint64{irtext.ReadWord(c.Bytes[i*size:][:size], v.module.Layout.BigEndian)}}
	case *ir.Undef:
		member = &ir.Undef{Typ: t, Poison: c.Poison}
	default:
		member = &ir.Zero{Typ: t}
	}
	return Value{member, v.module}
}
