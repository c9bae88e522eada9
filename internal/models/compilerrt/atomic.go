package compilerrt

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// atomic finds an __atomic_ function. Memory that another thread can reach is never folded, so
// these are plain accesses.
func atomic(name string) *engine.Model {
	var eval func(*engine.Call)
	switch name {
	case "is_lock_free":
		return &engine.Model{Effects: engine.Effects{Known: true, Args: engine.AllIgnored, Yields: true}}
	case "load":
		eval = func(c *engine.Call) { c.Copy(c.Arg(2), c.Arg(1), c.Uint(0)) }
	case "store":
		eval = func(c *engine.Call) { c.Copy(c.Arg(1), c.Arg(2), c.Uint(0)) }
	case "exchange":
		eval = func(c *engine.Call) {
			t := ir.ArrayOf(c.Uint(0), ir.I8)
			old := c.LoadTyped(c.Arg(1), t)
			c.Copy(c.Arg(1), c.Arg(2), t.Len)
			c.StoreTyped(c.Arg(3), t, old)
		}
	case "compare_exchange":
		eval = func(c *engine.Call) {
			if n := c.Uint(0); compare(c, c.Arg(1), c.Arg(2), n) {
				c.Copy(c.Arg(1), c.Arg(3), n)
			}
		}
	default:
		split := strings.LastIndexByte(name, '_')
		if size, _ := strconv.Atoi(name[split+1:]); split > 0 && slices.Contains([]int{1, 2, 4, 8, 16}, size) {
			eval = sizedAtomic(name[:split], ir.Int(8*size))
		}
	}
	if eval == nil {
		return nil
	}
	return &engine.Model{Eval: eval, Effects: engine.Effects{Known: true, Yields: true}}
}

// compare sets the result of a compare-and-exchange, and updates what was expected if it fails.
func compare(c *engine.Call, object, expected engine.Value, size uint64) bool {
	equal, word := true, c.PointerSize()
	for at := uint64(0); equal && at < size; at += word {
		if size-at < word {
			equal = bytes.Equal(c.Read(object.Add(at), size-at), c.Read(expected.Add(at), size-at))
		} else {
			equal = c.Equal(c.LoadPointer(object.Add(at)), c.LoadPointer(expected.Add(at)))
		}
	}
	if !equal {
		c.Copy(expected, object, size)
	}
	c.ReturnUint(arith.Bool(equal).Uint64())
	return equal
}

func sizedAtomic(name string, t *ir.Type) func(*engine.Call) {
	operand := func(c *engine.Call, i int) []engine.Value {
		if c.Machine.Layout.Bits(c.ArgType(i)) != t.Bits {
			c.Refuse(engine.Unsupported, "@%s is called with unexpected types", c.Func.Name)
		}
		return c.Words(i)
	}
	switch name {
	case "load":
		return func(c *engine.Call) { c.Return(c.LoadTyped(c.Arg(0), t)...) }
	case "store", "exchange":
		return func(c *engine.Call) {
			c.Return(c.LoadTyped(c.Arg(0), t)...)
			c.StoreTyped(c.Arg(0), t, operand(c, 1))
		}
	case "compare_exchange":
		return func(c *engine.Call) {
			if compare(c, c.Arg(0), c.Arg(1), uint64(t.Bits/8)) {
				c.StoreTyped(c.Arg(0), t, operand(c, 2))
			}
		}
	}
	for _, op := range [...]ir.Op{ir.OpAdd, ir.OpSub, ir.OpAnd, ir.OpOr, ir.OpXor} {
		if nand := name == "fetch_nand" && op == ir.OpAnd; nand || name == "fetch_"+op.String() {
			return func(c *engine.Call) {
				old := c.LoadTyped(c.Arg(0), t)
				z := combine(c, op, t, old, operand(c, 1))
				for i := 0; nand && i < len(z); i++ {
					z[i] = memory.Bits(^c.Plain(z[i]) & (^uint64(0) >> max(64-t.Bits, 0)))
				}
				c.StoreTyped(c.Arg(0), t, z)
				c.Return(old...)
			}
		}
	}
	return nil
}

func combine(c *engine.Call, op ir.Op, t *ir.Type, x, y []engine.Value) []engine.Value {
	if len(x) == 1 {
		return []engine.Value{c.Operate(&ir.Inst{Op: op, Typ: t}, t.Bits, t.Bits, x[0], y[0])}
	}
	wide := func(v []engine.Value) fold.Int { return fold.IntFromWords(t.Bits, c.Plain(v[0]), c.Plain(v[1])) }
	z, _ := arith.IntBinary(op, 0, wide(x), wide(y))
	var words [2]uint64
	z.PutWords(words[:])
	return []engine.Value{memory.Bits(words[0]), memory.Bits(words[1])}
}
