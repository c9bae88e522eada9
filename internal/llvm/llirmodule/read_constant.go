package llirmodule

import (
	"bytes"
	"errors"
	"fmt"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// A Converter turns llir's types and constants into those of one module of ours.
type Converter struct {
	*typeTable
	module *ir.Module
	global func(value.Named) *ir.Global
}

// ConverterFor returns the converter for a module. Unless a [Reader] made the module, an llir global
// stands for the module's global of the same name.
func ConverterFor(m *ir.Module) *Converter {
	if r, ok := m.Loader.(*Reader); ok {
		return &r.Converter
	}
	return &Converter{typeTable: newTypeTable(), module: m, global: func(theirs value.Named) *ir.Global {
		g := m.Lookup(theirs.Name())
		if g == nil {
			fail("%s is not defined", theirs.Ident())
		}
		return g
	}}
}

// Type converts a type. The error is an [*ir.Error].
func (c *Converter) Type(t types.Type) (_ *ir.Type, err error) {
	defer c.catch(&err, nil)
	return c.typeOf(t), nil
}

// Constant converts a constant. The error is an [*ir.Error].
func (c *Converter) Constant(v constant.Constant) (_ ir.Value, err error) {
	defer c.catch(&err, nil)
	return c.constant(v, 0), nil
}

// fail gives up on the piece of input in hand. It panics, as llir's own methods do on bad input.
func fail(format string, args ...any) { panic(fmt.Errorf(format, args...)) }

// check is fail for the error of a check.
func check(err error) {
	if bad, ok := errors.AsType[*ir.Error](err); ok {
		fail("%s", bad.Message)
	}
}

// catch turns a panic into an error about the definition of g, which may be nil.
func (c *Converter) catch(err *error, g *ir.Global) {
	if r := recover(); r != nil {
		message := fmt.Sprint(r)
		if g != nil {
			message = "in " + irtext.GlobalName(g) + ": " + message
		}
		*err = &ir.Error{Pos: c.module.Loader.Position(nil), Message: message}
	}
}

func (c *Converter) constant(v constant.Constant, depth int) ir.Value {
	if depth > irtext.MaxNesting {
		fail("constants nest deeper than the limit of %d levels", irtext.MaxNesting)
	}
	switch v := v.(type) {
	case nil:
		fail("a constant is missing")
	case *llir.Global, *llir.Func, *llir.Alias, *llir.IFunc:
		return c.global(v.(value.Named))
	case *constant.Index:
		return c.constant(v.Constant, depth+1)
	case constant.Expression:
		return c.expression(v, depth)
	}
	switch t := c.typeOf(v.Type()); v := v.(type) {
	case *constant.Int:
		return scalar(t, fold.IntFromBig(t.Bits, v.X))
	case *constant.Float:
		return c.float(t, v)
	case *constant.Null, *constant.ZeroInitializer:
		return &ir.Zero{Typ: t}
	case *constant.Undef:
		return &ir.Undef{Typ: t}
	case *constant.Poison:
		return &ir.Undef{Typ: t, Poison: true}
	case *constant.CharArray:
		checkType(ir.ArrayOf(uint64(len(v.X)), ir.I8), t)
		return &ir.Data{Typ: t, Bytes: bytes.Clone(v.X)}
	case *constant.Array, *constant.Struct, *constant.Vector:
		return c.aggregate(t, membersOf(v), depth)
	case *constant.BlockAddress:
		function := v.Func.(*llir.Func)
		return &ir.BlockAddress{Typ: t, Func: c.global(function), Label: blockNames(function)[v.Block.(*llir.Block)]}
	default:
		return &ir.Verbatim{Typ: t, Text: v.Ident()}
	}
}

func scalar(t *ir.Type, bits fold.Int) *ir.Scalar {
	s := &ir.Scalar{Typ: t, Words: make([]uint64, (t.Bits+63)/64)}
	bits.PutWords(s.Words)
	return s
}

// float gives the number that the compiled program will have. Where the format cannot hold v as it
// is, that is decided by how llir prints it.
func (c *Converter) float(t *ir.Type, v *constant.Float) ir.Value {
	if format, ok := arith.FormatOf(t); ok && !v.NaN {
		x, status := format.FromBig(v.X)
		s := scalar(t, x.Bits())
		if _, plain := plainFloat(s); plain && status == 0 {
			return s
		}
	}
	printed, err := irtext.ParseNumber(c.module, t, v.Ident())
	check(err)
	return printed
}

func (c *Converter) aggregate(t *ir.Type, members []constant.Constant, depth int) ir.Value {
	if uint64(len(members)) != t.Members() {
		fail("a constant of type %s has %d elements", t, len(members))
	}
	aggregate := &ir.Aggregate{Typ: t, Elems: make([]ir.Value, len(members))}
	for i, member := range members {
		aggregate.Elems[i] = c.constant(member, depth+1)
		checkType(aggregate.Elems[i].Type(), t.Member(i))
	}
	return aggregate
}

func (c *Converter) expression(e constant.Expression, depth int) ir.Value {
	in := &ir.Inst{Typ: c.typeOf(e.Type())}
	c.readOperation(in, e, func(operand value.Value) {
		in.Args = append(in.Args, c.constant(operand.(constant.Constant), depth+1))
	})
	check(irtext.CheckExpression(c.module, in))
	return &ir.Expr{Inst: in}
}

func checkType(got, want *ir.Type) {
	if !irtext.Compatible(got, want) {
		fail("a value has type %s, but %s is needed", got, want)
	}
}
