package llirmodule

import (
	"math"
	"math/big"
	"slices"
	"strconv"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// ident returns g's name as llir spells it.
func ident(g *ir.Global) string {
	if id, err := strconv.ParseInt(g.Name, 10, 64); g.Unnamed && err == nil {
		return llir.GlobalIdent{GlobalID: id}.Ident()
	}
	return llir.GlobalIdent{GlobalName: g.Name}.Ident()
}

// mapNumbers applies f to the numbers and tables in a constant. It returns v itself if none changes.
func mapNumbers(v ir.Value, f func(ir.Value) ir.Value) ir.Value {
	switch c := v.(type) {
	case *ir.Scalar, *ir.Data:
		return f(v)
	case *ir.Aggregate:
		elems := make([]ir.Value, len(c.Elems))
		for i, elem := range c.Elems {
			elems[i] = mapNumbers(elem, f)
		}
		if !slices.Equal(elems, c.Elems) {
			return &ir.Aggregate{Typ: c.Typ, Elems: elems}
		}
	}
	return v
}

func placeholder(v ir.Value) ir.Value { return &ir.Undef{Typ: v.Type()} }

// asBits turns a float that a constant.Float cannot hold into a cast of its bits.
func asBits(v ir.Value) ir.Value {
	c, ok := v.(*ir.Scalar)
	if !ok || c.Typ.Kind != ir.FloatKind {
		return v
	}
	if _, plain := plainFloat(c); plain {
		return v
	}
	bits := &ir.Scalar{Typ: ir.Int(c.Typ.Bits), Words: c.Words}
	return &ir.Expr{Inst: &ir.Inst{Op: ir.OpBitCast, Typ: c.Typ, Args: []ir.Value{bits}}}
}

// plainFloat accepts the floats and doubles that llir reads and prints exactly: no NaN, no subnormal.
func plainFloat(c *ir.Scalar) (value float64, ok bool) {
	smallest := 0x1p-1022
	switch c.Typ.Bits {
	case 32:
		value, smallest = float64(math.Float32frombits(uint32(c.Words[0]))), 0x1p-126
	case 64:
		value = math.Float64frombits(c.Words[0])
	default:
		return 0, false
	}
	return value, value == 0 || math.Abs(value) >= smallest
}

// restoreNumbers puts the numbers of v in the places of their placeholders in c.
func restoreNumbers(layout *ir.Layout, c constant.Constant, v ir.Value) constant.Constant {
	switch v := v.(type) {
	case *ir.Scalar:
		return number(c.Type(), v)
	case *ir.Data:
		return table(layout, c.Type().(*types.ArrayType), v)
	case *ir.Aggregate:
		members := membersOf(c)
		for i, member := range members {
			members[i] = restoreNumbers(layout, member, v.Elems[i])
		}
	}
	return c
}

func membersOf(c constant.Constant) []constant.Constant {
	switch c := c.(type) {
	case *constant.Struct:
		return c.Fields
	case *constant.Array:
		return c.Elems
	case *constant.Vector:
		return c.Elems
	}
	return nil
}

func table(layout *ir.Layout, t *types.ArrayType, data *ir.Data) constant.Constant {
	elem := data.Typ.Elem
	if elem.Bits == 8 {
		return &constant.CharArray{Typ: t, X: data.Bytes}
	}
	array := &constant.Array{Typ: t, Elems: make([]constant.Constant, 0, t.Len)}
	for bytes := range slices.Chunk(data.Bytes, elem.Bits/8) {
		array.Elems = append(array.Elems, number(t.ElemType, &ir.Scalar{Typ: elem, Words: []uint64{irtext.ReadWord(bytes, layout.BigEndian)}}))
	}
	return array
}

func number(t types.Type, c *ir.Scalar) constant.Constant {
	if t, ok := t.(*types.IntType); ok {
		return integer(t, c)
	}
	if value, ok := plainFloat(c); ok {
		return constant.NewFloat(t.(*types.FloatType), value)
	}
	return constant.NewBitCast(integer(types.NewInt(uint64(c.Typ.Bits)), c), t)
}

func integer(t *types.IntType, c *ir.Scalar) *constant.Int {
	if t.BitSize == 1 {
		return &constant.Int{Typ: t, X: new(big.Int).SetUint64(c.Words[0])}
	}
	return &constant.Int{Typ: t, X: irtext.Signed(c)}
}

// isLeaf reports whether a node is one of a table's many, which lead to nothing that is linked.
func isLeaf(node any) bool {
	switch node.(type) {
	case *constant.Int, *constant.Float:
		return true
	}
	return false
}
