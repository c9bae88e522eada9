package evaluator

import (
	"math/big"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// A Constant is a typed LLVM constant. The zero Constant is the result of a void function.
type Constant struct {
	text   string
	scalar *ir.Scalar // nil unless it is a number
}

func constantOf(m *ir.Module, v ir.Value) Constant {
	c := Constant{text: v.Type().String() + " " + irtext.FormatConstant(m, v)}
	switch t := v.Type(); v := v.(type) {
	case *ir.Scalar:
		c.scalar = v
	case *ir.Zero:
		if t.Kind == ir.IntKind || t.Kind == ir.FloatKind {
			c.scalar = ir.ConstInt(t, 0)
		}
	}
	return c
}

// String spells c as LLVM does, with its type: "i32 832040", or "void".
func (c Constant) String() string {
	if c.text == "" {
		return "void"
	}
	return c.text
}

// Int returns the value of an integer, read as signed or unsigned, and false for anything else.
func (c Constant) Int(s fold.Signedness) (*big.Int, bool) {
	if c.scalar == nil || c.scalar.Typ.Kind != ir.IntKind {
		return nil, false
	}
	return fold.IntFromWords(c.scalar.Typ.Bits, c.scalar.Words...).Big(s), true
}

// Float returns the value of a float, and false for anything else.
func (c Constant) Float() (fold.Float, bool) {
	if c.scalar != nil {
		if format, ok := arith.FormatOf(c.scalar.Typ); ok {
			return format.FromWords(c.scalar.Words...), true
		}
	}
	return fold.Float{}, false
}
