package ir

// A Value is an operand: a [*Param], an [*Inst], a [*Global] or one of the constants below.
type Value interface {
	Type() *Type
}

// A Scalar is an integer or float constant, as raw bits.
type Scalar struct {
	Typ   *Type
	Words []uint64 // least significant first, one for each 64 bits; bits past the width are zero
}

// ConstInt returns the integer constant v, sign-extended or cut to t's width.
func ConstInt(t *Type, v int64) *Scalar {
	words := make([]uint64, (t.Bits+63)/64)
	for i := range words {
		words[i] = uint64(v)
		v >>= 63
	}
	if spare := t.Bits % 64; spare != 0 {
		words[len(words)-1] &= 1<<spare - 1
	}
	return &Scalar{Typ: t, Words: words}
}

// Int64 returns the low 64 bits, sign-extended from the width.
func (c *Scalar) Int64() int64 {
	shift := max(64-c.Typ.Bits, 0)
	return int64(c.Words[0]<<shift) >> shift
}

// Zero is null or zeroinitializer.
type Zero struct{ Typ *Type }

// Undef is undef or poison.
type Undef struct {
	Typ    *Type
	Poison bool
}

// An Aggregate is a struct, array or vector constant.
type Aggregate struct {
	Typ   *Type
	Elems []Value
}

// Data is an array of i8, i16, i32, i64, float or double without an object for each element.
type Data struct {
	Typ   *Type
	Bytes []byte // the elements in the target's byte order
}

// An Expr is a constant expression: an instruction outside any block, on constant operands.
type Expr struct{ Inst *Inst }

// An Address is a byte offset from a global, as any pointer type or pointer-sized integer.
// The pass creates these; the printer spells them with the casts that the dialect needs.
type Address struct {
	Typ    *Type
	Base   *Global
	Offset int64
}

// A BlockAddress is the address of a label, for indirectbr.
type BlockAddress struct {
	Typ   *Type
	Func  *Global
	Label string // as in [Block.Name]
}

// InlineAsm is the callee of an inline assembly call.
type InlineAsm struct {
	Typ         *Type
	Code        string // unescaped
	Constraints string
}

// Verbatim is an operand that we can copy but not evaluate, such as metadata or ptrauth.
type Verbatim struct {
	Typ  *Type
	Text string
	Refs []*Global // the globals that Text names
}

// A Param is a function's parameter.
type Param struct {
	Typ   *Type
	ID    int // position in the parameter list
	Attrs ParamAttrs
}

// Type returns the constant's type.
func (c *Scalar) Type() *Type { return c.Typ }

// Type returns the constant's type.
func (c *Zero) Type() *Type { return c.Typ }

// Type returns the constant's type.
func (c *Undef) Type() *Type { return c.Typ }

// Type returns the constant's type.
func (c *Aggregate) Type() *Type { return c.Typ }

// Type returns the constant's type.
func (c *Data) Type() *Type { return c.Typ }

// Type returns the expression's result type.
func (c *Expr) Type() *Type { return c.Inst.Typ }

// Type returns the type that the address is used as.
func (c *Address) Type() *Type { return c.Typ }

// Type returns the constant's type.
func (c *BlockAddress) Type() *Type { return c.Typ }

// Type returns a pointer type.
func (c *InlineAsm) Type() *Type { return c.Typ }

// Type returns the operand's type.
func (c *Verbatim) Type() *Type { return c.Typ }

// Type returns the parameter's type.
func (p *Param) Type() *Type { return p.Typ }

// IsUndef reports whether v is undef or poison.
func IsUndef(v Value) bool {
	_, ok := v.(*Undef)
	return ok
}

// Elements returns the elements of an [Aggregate], or else v alone, as in an .init_array variable
// that is a lone pointer.
func Elements(v Value) []Value {
	if aggregate, ok := v.(*Aggregate); ok {
		return aggregate.Elems
	}
	return []Value{v}
}

// VisitGlobals calls visit for each global that the operand v names, at any depth.
func VisitGlobals(v Value, visit func(*Global)) {
	switch v := v.(type) {
	case *Global:
		visit(v)
	case *Address:
		visit(v.Base)
	case *BlockAddress:
		visit(v.Func)
	case *Verbatim:
		for _, g := range v.Refs {
			visit(g)
		}
	case *Aggregate:
		for _, e := range v.Elems {
			VisitGlobals(e, visit)
		}
	case *Expr:
		for _, e := range v.Inst.Args {
			VisitGlobals(e, visit)
		}
	}
}
