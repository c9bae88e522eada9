package evaluator

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"

	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
)

// A bridge carries values between Go and a machine. Like a model's call, on which it is built, it
// does not return from what it cannot do.
type bridge struct {
	*engine.Call
	forHost bool // a host function is given only values that are known
}

func (b bridge) reject(format string, args ...any) {
	b.Halt(badInput(b.Machine.Module, format, args...))
}

func (b bridge) value(c ir.Value) Value { return Value{c, b.Machine.Module} }

func (b bridge) sizedType(theirs types.Type) *ir.Type {
	t, err := llirmodule.ConverterFor(b.Machine.Module).Type(theirs)
	b.Check(err)
	if !irtext.IsSized(t) {
		b.reject("%s has no size", t)
	}
	return t
}

func (b bridge) llirConstant(theirs constant.Constant) ir.Value {
	c, err := llirmodule.ConverterFor(b.Machine.Module).Constant(theirs)
	b.Check(err)
	return c
}

// convert makes a constant of type t from any of the Go values that [Value] lists.
func (b bridge) convert(t *ir.Type, x any) ir.Value {
	switch x := x.(type) {
	case nil:
		return &ir.Zero{Typ: t}
	case Value:
		return b.adopt(t, x)
	case Text:
		return b.parse(t, x)
	case constant.Constant:
		c := b.llirConstant(x)
		b.requireShape(c.Type(), t)
		return c
	case *big.Int:
		return b.integer(t, x)
	case fold.Int:
		if t.Kind == ir.IntKind && x.Width() == t.Bits {
			return scalar(t, x)
		}
	case fold.Float:
		if format, ok := arith.FormatOf(t); ok && format == x.Format() {
			return scalar(t, x.Bits())
		}
	default:
		if c := b.convertByKind(t, reflect.ValueOf(x)); c != nil {
			return c
		}
	}
	b.reject("a Go %T does not fit the type %s", x, t)
	return nil
}

// convertByKind returns nil if x does not suit t.
func (b bridge) convertByKind(t *ir.Type, x reflect.Value) ir.Value {
	isAggregate := t.Kind == ir.StructKind || t.Kind == ir.ArrayKind || t.Kind == ir.VectorKind
	isBytes := x.Kind() == reflect.String || x.Kind() == reflect.Slice && x.Type().Elem() == reflect.TypeFor[byte]()
	switch format, isFloat := arith.FormatOf(t); {
	case x.CanInt():
		return b.integer(t, big.NewInt(x.Int()))
	case x.CanUint():
		return b.integer(t, new(big.Int).SetUint64(x.Uint()))
	case x.Kind() == reflect.Bool && t.Equal(ir.I1):
		if x.Bool() {
			return ir.ConstInt(t, 1)
		}
		return ir.ConstInt(t, 0)
	case x.CanFloat() && isFloat:
		rounded, _ := format.FromFloat64(x.Float())
		return scalar(t, rounded.Bits())
	case isBytes && (t.Kind == ir.PointerKind || isByteArray(t)):
		return b.bytes(t, x.Convert(reflect.TypeFor[[]byte]()).Bytes())
	case isAggregate && (x.Kind() == reflect.Slice || x.Kind() == reflect.Array):
		return b.aggregate(t, x.Len(), x.Index)
	case isAggregate && x.Kind() == reflect.Struct:
		return b.aggregate(t, x.NumField(), x.Field)
	}
	return nil
}

func scalar(t *ir.Type, bits fold.Int) *ir.Scalar {
	c := &ir.Scalar{Typ: t, Words: make([]uint64, (t.Bits+63)/64)}
	bits.PutWords(c.Words)
	return c
}

func (b bridge) integer(t *ir.Type, n *big.Int) ir.Value {
	if t.Kind != ir.IntKind || n == nil || !fits(n, t.Bits) {
		b.reject("the integer %v does not fit the type %s", n, t)
	}
	if n.IsInt64() {
		return ir.ConstInt(t, n.Int64())
	}
	return scalar(t, fold.IntFromBig(t.Bits, n))
}

// fits reports whether n is in the signed or the unsigned range of a width.
func fits(n *big.Int, bits int) bool {
	return n.BitLen() < bits || n.BitLen() == bits && (n.Sign() > 0 || n.TrailingZeroBits() == uint(bits-1))
}

// bytes makes a pointer to a new string, or an array of i8.
func (b bridge) bytes(t *ir.Type, data []byte) ir.Value {
	if t.Kind == ir.PointerKind {
		p := b.allocate(uint64(len(data))+1, 1)
		b.Write(p, data)
		return constantOf(b.Machine, t, []engine.Value{p})
	}
	if uint64(len(data)) > t.Len {
		b.reject("%d bytes do not fit the type %s", len(data), t)
	}
	b.requireRoom(t.Len)
	padded := make([]byte, t.Len)
	copy(padded, data)
	return &ir.Data{Typ: t, Bytes: padded}
}

func (b bridge) aggregate(t *ir.Type, count int, member func(int) reflect.Value) ir.Value {
	if uint64(count) != t.Members() {
		b.reject("%d members do not fit the type %s", count, t)
	}
	c := &ir.Aggregate{Typ: t, Elems: make([]ir.Value, count)}
	for i := range count {
		if !member(i).CanInterface() {
			b.reject("field %d of a Go struct for the type %s is not exported", i, t)
		}
		c.Elems[i] = b.convert(t.Member(i), member(i).Interface())
	}
	return c
}

// adopt checks a Value, which may come from anywhere.
func (b bridge) adopt(t *ir.Type, v Value) ir.Value {
	if v.constant == nil {
		b.reject("void does not fit the type %s", t)
	}
	b.requireShape(v.constant.Type(), t)
	if !b.owns(v.constant) || v.module.Layout.BigEndian != b.Machine.Layout.BigEndian {
		b.reject("a value of type %s belongs to another instance", t)
	}
	return v.constant
}

func (b bridge) owns(c ir.Value) bool {
	switch c := c.(type) {
	case *held:
		return c.machine == b.Machine
	case *ir.Address:
		return false
	case *ir.Aggregate:
		return !slices.ContainsFunc(c.Elems, func(elem ir.Value) bool { return !b.owns(elem) })
	}
	return true
}

func (b bridge) requireShape(got, want *ir.Type) {
	if !sameShape(got, want) {
		b.reject("a value of type %s does not fit the type %s", got, want)
	}
}

// sameShape compares two types but for the names of structs and what pointers point to.
func sameShape(t, u *ir.Type) bool {
	switch {
	case t == u:
		return true
	case t.Kind != u.Kind:
		return false
	case t.Kind == ir.StructKind:
		return t.Packed == u.Packed && slices.EqualFunc(t.Fields, u.Fields, sameShape)
	case t.Kind == ir.ArrayKind || t.Kind == ir.VectorKind:
		return t.Len == u.Len && sameShape(t.Elem, u.Elem)
	}
	return irtext.Compatible(t, u)
}

// appendWords converts x, and appends its words to dst.
func (b bridge) appendWords(dst []engine.Value, t *ir.Type, x any) []engine.Value {
	return b.flatten(dst, b.convert(t, x))
}

func (b bridge) flatten(dst []engine.Value, c ir.Value) []engine.Value {
	switch c := c.(type) {
	case *held:
		return append(dst, c.words...)
	case *ir.Aggregate:
		for _, elem := range c.Elems {
			dst = b.flatten(dst, elem)
		}
		return dst
	}
	dst, err := b.Machine.Constant(dst, c)
	b.Check(err)
	return dst
}

// arguments converts the arguments of a call to fn.
func (b bridge) arguments(fn *ir.Global, args []any) (words []engine.Value) {
	params := fn.Content.Fields
	if len(args) != len(params) {
		b.reject("@%s has the type %s, and the number of arguments is %d", fn.Name, fn.Content, len(args))
	}
	for i, t := range params {
		err := b.Try(func(*engine.Call) { words = b.appendWords(words, t, args[i]) })
		if bad, ok := errors.AsType[*ir.Error](err); ok {
			bad.Message = fmt.Sprintf("argument %d of @%s: %s", i+1, fn.Name, bad.Message)
		}
		b.Check(err)
	}
	return words
}
