package goruntime

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

const llgoRuntime = "github.com/goplus/llgo/runtime/internal/runtime."

// llgoModels knows the runtime, and that Go's imports form no cycle: the code of an imported
// package cannot name anything in this one, unless this one defines a function for it or for C.
func llgoModels(m *ir.Module) engine.Models {
	var imports []string
	for _, g := range m.Globals {
		if path, ok := strings.CutSuffix(g.Name, ".init"); ok && g.Kind == ir.Function && !g.Defined {
			imports = append(imports, path+".")
		}
	}
	isImported := func(g *ir.Global) bool {
		return slices.ContainsFunc(imports, func(path string) bool { return strings.HasPrefix(g.Name, path) })
	}
	callsBack := slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return isExport(g) || g.Kind == ir.Function && g.Defined && g.Linkage == ir.External && isImported(g)
	})
	return func(g *ir.Global) *engine.Model {
		if g.Defined {
			return nil
		}
		if name, ok := strings.CutPrefix(g.Name, llgoRuntime); ok && g.Kind == ir.Function {
			return llgoHelper(name, g.Content)
		}
		if isImported(g) && !callsBack {
			// It may call C, and so set the locale.
			return &engine.Model{Effects: engine.Effects{Known: true, Locale: true}}
		}
		return nil
	}
}

// llgoHelper returns the model of a function of the runtime. Maps are seeded at random, and NewItab
// must enter its result in a table, because itabs are compared by address; so those stay.
func llgoHelper(name string, t *ir.Type) *engine.Model {
	helper := func(shape string, eval func(*engine.Call)) *engine.Model {
		if !takes(t, shape) {
			eval = nil
		}
		return engine.Known(engine.AllEscape, eval)
	}
	switch name {
	case "AllocZ", "AllocU":
		return helper("1", func(c *engine.Call) { c.Return(allocate(c, c.Uint(0))) })
	case "AssertIndexRange", "AssertNegativeShift", "AssertDivideByZero", "AssertNilDeref":
		return helper("1", func(c *engine.Call) { require(c, c.Uint(0) == 0) })
	case "MakeSlice":
		return helper("111", makeSlice)
	case "NewSlice3":
		return helper("111111", reslice)
	case "SliceAppend":
		return helper("3111", sliceAppend)
	case "SliceCopy":
		return helper("3111", copyToSlice)
	case "StringCat":
		return helper("22", func(c *engine.Call) { returnString(c, append(text(c, 0), text(c, 1)...)) })
	case "StringSlice":
		return helper("211", substring)
	case "StringEqual":
		return helper("22", func(c *engine.Call) { c.ReturnBool(bytes.Equal(text(c, 0), text(c, 1))) })
	case "StringLess":
		return helper("22", func(c *engine.Call) { c.ReturnBool(bytes.Compare(text(c, 0), text(c, 1)) < 0) })
	case "StringFromBytes":
		return helper("3", func(c *engine.Call) { returnString(c, text(c, 0)) })
	case "StringFromRune":
		return helper("1", func(c *engine.Call) { returnString(c, utf8.AppendRune(nil, rune(c.Int(0)))) })
	case "StringFromRunes":
		return helper("3", stringFromRunes)
	case "StringToBytes":
		return helper("2", stringToBytes)
	case "StringToRunes":
		return helper("2", stringToRunes)
	case "NewStringIter":
		return helper("2", newStringIterator)
	case "StringIterNext":
		return helper("1", nextRune)
	case "Panic", "Rethrow", "Goexit":
		return nil // they run the deferred calls of this package
	}
	if strings.HasPrefix(name, "Print") {
		return engine.Known(engine.Uses{engine.Reads}, nil)
	}
	return engine.Known(engine.AllEscape, nil)
}

// takes reports whether each parameter has as many words as a digit of shape says.
func takes(t *ir.Type, shape string) bool {
	return slices.EqualFunc(t.Fields, []byte(shape), func(param *ir.Type, digit byte) bool {
		return max(len(param.Fields), 1) == int(digit-'0')
	})
}

// A slice is a slice or, without its capacity, a string.
type slice struct {
	data             value
	length, capacity uint64
}

func sliceArg(c *engine.Call, i int) slice {
	words := c.Words(i)
	return slice{data: words[0], length: c.Plain(words[1]), capacity: c.Plain(words[len(words)-1])}
}

func returnSlice(c *engine.Call, s slice) {
	c.Return(s.data, value{Bits: s.length}, value{Bits: s.capacity})
}

// counts returns the arguments from i on, none of which may be negative.
func counts(c *engine.Call, i int) (n []uint64) {
	for ; i < c.NumArgs(); i++ {
		require(c, c.Int(i) >= 0)
		n = append(n, c.Uint(i))
	}
	return n
}

func makeSlice(c *engine.Call) {
	n := counts(c, 0)
	length, capacity, size := n[0], n[1], n[2]
	require(c, length <= capacity)
	returnSlice(c, slice{allocate(c, bytesOf(c, capacity, size)), length, capacity})
}

func reslice(c *engine.Call) {
	n := counts(c, 1)
	size, capacity, low, high, limit := n[0], n[1], n[2], n[3], n[4]
	require(c, low <= high && high <= limit && limit <= capacity)
	s := slice{c.Arg(0), high - low, limit - low}
	if s.capacity > 0 { // an empty slice must not point past its array
		s.data = advance(c, s.data, bytesOf(c, low, size))
	}
	returnSlice(c, s)
}

// advance moves a pointer that is known ahead of time.
func advance(c *engine.Call, p value, n uint64) value {
	if n != 0 {
		c.Object(p)
	}
	return p.Add(n)
}

func sliceAppend(c *engine.Call) {
	s, n := sliceArg(c, 0), counts(c, 2)
	added, size := n[0], n[1]
	if size == 0 {
		c.Refuse(engine.Unsupported, "@%s on elements without a size", c.Func.Name)
	}
	if s.length+added > s.capacity {
		s.capacity = grown(s.capacity, s.length+added)
		old := s.data
		s.data = allocate(c, bytesOf(c, s.capacity, size))
		c.Copy(s.data, old, s.length*size)
	}
	c.Copy(s.data.Add(s.length*size), c.Arg(1), bytesOf(c, added, size))
	s.length += added
	returnSlice(c, s)
}

// grown is Go's rule for a slice's next capacity. llgo does not round it up to a size class.
func grown(capacity, needed uint64) uint64 {
	const small = 256
	if capacity < small || needed > 2*capacity {
		return max(2*capacity, needed)
	}
	for capacity < needed {
		capacity += (capacity + 3*small) / 4
	}
	return capacity
}

func copyToSlice(c *engine.Call) {
	s, n := sliceArg(c, 0), counts(c, 2)
	copied := min(s.length, n[0])
	c.Copy(s.data, c.Arg(1), bytesOf(c, copied, n[1]))
	c.ReturnUint(copied)
}

// InitGuard returns the flag with which llgo makes a package's initializer run once, or nil.
func InitGuard(initializer *ir.Global) *ir.Global {
	g := initializer.Module.Lookup(initializer.Name + "$guard")
	if g == nil || g.Kind != ir.Variable || !g.Defined || !g.Content.Equal(ir.I1) || initializer.Content.Elem.Kind != ir.VoidKind {
		return nil
	}
	return g
}
