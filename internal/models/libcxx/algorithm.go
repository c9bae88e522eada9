package libcxx

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/murmur"
)

// nextPrime returns the first prime that is at least its argument, or zero for zero.
func nextPrime(c *engine.Call) {
	const (
		mostBuckets  = 1 << 30
		searchEffort = 5000
	)
	c.Exert(searchEffort)
	n := c.Uint(0)
	if n > mostBuckets {
		c.Refuse(engine.MemoryLimit, "a hash table of %d buckets", n)
	}
	for n != 0 && !new(big.Int).SetUint64(n).ProbablyPrime(0) { // exact below 2⁶⁴
		n++
	}
	c.ReturnUint(n)
}

// hashMemory is std::hash of text.
func hashMemory(c *engine.Call) {
	if key := c.Read(c.Arg(0), c.Uint(1)); c.PointerSize() == 8 {
		c.ReturnUint(cityKey(key).hash())
	} else {
		c.ReturnUint(uint64(murmur.Sum32(key, 0, false)))
	}
}

// An element is a type that the library has a compiled sort for.
type element struct {
	size          uint64
	signed, float bool
}

func sortModel(m *ir.Module, name string) *engine.Model {
	_, letter, ok := strings.Cut(name, "6__sortIRNS_6__lessI")
	if !ok || letter == "" {
		return nil
	}
	word := m.Layout.PointerSize()
	e, ok := map[byte]element{
		'a': {1, true, false}, 'h': {1, false, false}, 's': {2, true, false}, 't': {2, false, false},
		'i': {4, true, false}, 'j': {4, false, false}, 'l': {word, true, false}, 'm': {word, false, false},
		'x': {8, true, false}, 'y': {8, false, false}, 'f': {4, true, true}, 'd': {8, true, true},
		'c': {1, true, false},
	}[letter[0]]
	if !ok || strings.Contains(m.Triple, "windows") {
		return nil
	}
	charVaries := letter[0] == 'c' && m.Arch() != "x86_64" && m.Arch() != "wasm32"
	return engine.Known(engine.Uses{engine.Writes, engine.Ignores}, func(c *engine.Call) {
		values := make([]uint64, 0, 16)
		for offset, end := uint64(0), cxxabi.Distance(c, c.Arg(0), c.Arg(1)); offset < end; offset += e.size {
			v := c.LoadUint(c.Arg(0).Add(offset), e.size)
			if charVaries && v >= e.signBit() || e.float && !e.hasOnePlace(v) {
				c.Refuse(engine.ExternalCall, "@%s of values whose order depends on the library", c.Func.Name)
			}
			values = append(values, v)
		}
		c.Charge(uint64(len(values) * bits.Len(uint(len(values)))))
		slices.SortFunc(values, func(a, b uint64) int { return cmp.Compare(e.rank(a), e.rank(b)) })
		for i, v := range values {
			c.StoreUint(c.Arg(0).Add(uint64(i)*e.size), e.size, v)
		}
	})
}

func (e element) signBit() uint64 { return 1 << (8*e.size - 1) }

// hasOnePlace reports whether a float is neither a NaN nor the zero that ties with the other.
func (e element) hasOnePlace(v uint64) bool {
	infinity := uint64(0x7f800000)
	if e.size == 8 {
		infinity = 0x7ff << 52
	}
	return v != e.signBit() && v&^e.signBit() <= infinity
}

// rank maps a value to an unsigned number with the same order.
func (e element) rank(v uint64) uint64 {
	switch {
	case e.float && v >= e.signBit():
		return ^v & (e.signBit() - 1)
	case e.signed:
		return v ^ e.signBit()
	}
	return v
}
