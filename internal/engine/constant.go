package engine

import (
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// Constant appends the words of a constant to dst. One that only the linker can evaluate
// becomes a [Derivation] that holds it.
func (m *storage) Constant(dst []Value, c ir.Value) ([]Value, error) {
	n := m.WordCount(c.Type())
	switch c := c.(type) {
	case *ir.Scalar:
		for _, w := range c.Words {
			dst = append(dst, memory.Bits(w))
		}
		return dst, nil
	case *ir.Zero:
		return appendRepeated(dst, Value{}, n), nil
	case *ir.Undef:
		return appendRepeated(dst, m.undefined(c), n), nil
	case *ir.Global:
		v, err := m.Address(c)
		return append(dst, v), err
	case *ir.Address:
		v, err := m.Address(c.Base)
		return append(dst, v.Add(uint64(c.Offset))), err
	case *ir.BlockAddress:
		return append(dst, m.labelAddress(Label{Func: c.Func, Name: c.Label})), nil
	case *ir.Aggregate:
		return m.constants(dst, c.Elems)
	case *ir.Data:
		return m.appendData(dst, c), nil
	case *ir.Expr:
		words, err := m.expression(c.Inst)
		if refusal := new(Refusal); !errors.As(err, &refusal) {
			return append(dst, words...), err
		}
	}
	for i := range n {
		dst = append(dst, m.derive(Derivation{Constant: c, Word: i}, 0))
	}
	return dst, nil
}

// undefined treats a `poison` constant as undef, which may stand in for it. Optimizers store poison
// into padding, and it would otherwise spread to every load that covers the padding.
func (m *storage) undefined(c *ir.Undef) Value {
	if c.Poison && m.Config.Process {
		return m.poison(nil)
	}
	return memory.Undef()
}

func appendRepeated(dst []Value, v Value, n int) []Value {
	for range n {
		dst = append(dst, v)
	}
	return dst
}

func (m *storage) constants(dst []Value, list []ir.Value) ([]Value, error) {
	var err error
	for _, c := range list {
		if dst, err = m.Constant(dst, c); err != nil {
			break
		}
	}
	return dst, err
}

func (m *storage) appendData(dst []Value, c *ir.Data) []Value {
	for element := range slices.Chunk(c.Bytes, c.Typ.Elem.Bits/8) {
		var bits uint64
		for i, b := range element {
			if m.Layout.BigEndian {
				i = len(element) - 1 - i
			}
			bits |= uint64(b) << (8 * i)
		}
		dst = append(dst, memory.Bits(bits))
	}
	return dst
}

func (m *storage) expression(in *ir.Inst) ([]Value, error) {
	args := make([][]Value, len(in.Args))
	for i, arg := range in.Args {
		var err error
		if args[i], err = m.Constant(nil, arg); err != nil {
			return nil, err
		}
	}
	// The result is cached, so it must not depend on what kept code has done.
	defer m.setEnvironment(m.env)
	m.setEnvironment(Environment{})
	result := make([]Value, m.WordCount(in.Typ))
	return result, m.pure(in, result, args)
}

// initialize stores a variable's first contents.
func (m *storage) initialize(s *symbol, o *memory.Object) error {
	if s.definition == nil {
		return m.fillFromModel(s, o)
	}
	init, err := s.definition.Init()
	if err != nil {
		return err
	}
	if err := m.storeConstant(o.Pointer(), init); err != nil || m.Config.Outside == nil {
		return err
	}
	return m.Config.Outside.Loaded(o)
}

func (m *storage) storeConstant(p Value, c ir.Value) error {
	switch c := c.(type) {
	case *ir.Zero, *ir.Undef: // the assembler gives undef zeros too
		return nil
	case *ir.Data:
		return m.Memory.Write(p, c.Bytes)
	case *ir.Aggregate:
		if c.Typ.Kind == ir.VectorKind {
			break
		}
		for i, element := range c.Elems {
			if err := m.storeConstant(p.Add(m.Layout.Offset(c.Typ, i)), element); err != nil {
				return err
			}
		}
		return nil
	}
	var buffer [2]Value
	words, err := m.Constant(buffer[:0], c)
	if err != nil {
		return err
	}
	return m.Store(p, c.Type(), words)
}

// Export turns words back into a constant of type t. It reports false if one has no such spelling,
// as a pointer to the heap has not.
func (m *storage) Export(t *ir.Type, words []Value) (ir.Value, bool) {
	switch {
	case !slices.ContainsFunc(words, func(w Value) bool { return !w.IsNull() }) && t.Kind != ir.IntKind && t.Kind != ir.FloatKind:
		return &ir.Zero{Typ: t}, true
	case t.IsScalar():
		return m.exportScalar(t, words)
	}
	aggregate := &ir.Aggregate{Typ: t}
	for i := range int(t.Members()) {
		count := m.WordCount(t.Member(i))
		element, ok := m.Export(t.Member(i), words[:count])
		if !ok {
			return nil, false
		}
		aggregate.Elems, words = append(aggregate.Elems, element), words[count:]
	}
	return aggregate, t.Kind != ir.OpaqueKind
}

func (m *storage) exportScalar(t *ir.Type, words []Value) (ir.Value, bool) {
	width := m.Layout.Bits(t)
	if g := m.GlobalAt(words[0]); g != nil && len(words) == 1 && t.Kind != ir.FloatKind {
		return &ir.Address{Typ: t, Base: g, Offset: SignExtend(words[0].Bits, width)}, true
	}
	c, defined := &ir.Scalar{Typ: t}, false
	for i, w := range words {
		switch w.Kind() {
		case memory.Poison:
			return &ir.Undef{Typ: t, Poison: true}, true
		case memory.Plain, memory.Undefined:
			defined = defined || ^w.UndefinedBits()&lowBits(width-64*i) != 0
			c.Words = append(c.Words, w.Bits)
		default:
			return nil, false
		}
	}
	switch {
	case !defined:
		return &ir.Undef{Typ: t}, true
	case t.Kind == ir.PointerKind:
		c.Typ = ir.Int(width)
		return &ir.Expr{Inst: &ir.Inst{Op: ir.OpIntToPtr, Typ: t, Args: []ir.Value{c}}}, true
	}
	return c, true
}
