package libstdcxx

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/mangled"
	"github.com/globalopt/globalopt/internal/models/murmur"
	"github.com/globalopt/globalopt/memory"
)

// hashBytes is MurmurHash2 at the width of a pointer.
func hashBytes(c *engine.Call) {
	key, seed := c.Read(c.Arg(0), c.Uint(1)), c.Uint(2)
	if bigEndian := c.Machine.Layout.BigEndian; c.PointerSize() == 8 {
		c.ReturnUint(murmur.Sum64(key, seed, bigEndian))
	} else {
		c.ReturnUint(uint64(murmur.Sum32(key, uint32(seed), bigEndian)))
	}
}

// A rehashPolicy is a float, the greatest load factor, and the size at which to look again.
// Its sums are of small integers and one float, so that no rounding can change a decision.
type rehashPolicy struct {
	c    *engine.Call
	at   engine.Value
	load float64
}

const mostBuckets = 1 << 28

func policyAt(c *engine.Call, at engine.Value) rehashPolicy {
	load := float64(math.Float32frombits(uint32(c.LoadUint(at, 4))))
	if usual := 0x1p-10 <= load && load <= 0x1p10; !usual {
		c.Refuse(engine.Unsupported, "a hash table's load factor is %g", load)
	}
	if load != 1 {
		c.NeedUnreadFlags()
	}
	return rehashPolicy{c, at, load}
}

func rehashMember(g *ir.Global, name string) *engine.Model {
	switch {
	case name == "_M_next_bkt":
		return engine.Known(engine.Uses{engine.Writes, engine.Ignores}, func(c *engine.Call) {
			c.ReturnUint(policyAt(c, c.Arg(0)).choose(c.Uint(1)))
		})
	case name == "_M_need_rehash" && mangled.Takes(g, 4):
		return engine.Known(engine.Uses{engine.Writes, engine.Ignores}, func(c *engine.Call) {
			buckets := policyAt(c, c.Arg(0)).regrow(c.Uint(1), c.Uint(2)+c.Uint(3))
			c.Return(firstOfPair(c, buckets != 0), memory.Bits(buckets))
		})
	case name == "_M_need_rehash" && mangled.Takes(g, 5): // the pair is returned in memory
		return engine.Known(engine.Uses{engine.Writes, engine.Writes, engine.Ignores}, func(c *engine.Call) {
			buckets := policyAt(c, c.Arg(1)).regrow(c.Uint(2), c.Uint(3)+c.Uint(4))
			c.StoreUint(c.Arg(0), 1, bit(buckets != 0))
			c.StoreUint(c.Arg(0).Add(c.PointerSize()), c.PointerSize(), buckets)
		})
	}
	return nil
}

// firstOfPair returns the word for the bool that starts a pair in registers. A word that holds the
// padding too has the order of memory.
func firstOfPair(c *engine.Call, b bool) engine.Value {
	word := bit(b)
	if words := c.Machine.Shape(c.ResultType()).Words; c.Machine.Layout.BigEndian && len(words) > 0 {
		word <<= max(words[0].Bits, 8) - 8
	}
	return memory.Bits(word)
}

func (p rehashPolicy) limitField() engine.Value { return p.at.Add(p.c.PointerSize()) }

func (p rehashPolicy) setLimit(buckets uint64) {
	limit := uint64(float64(buckets) * p.load)
	p.checkSize(limit)
	p.c.StoreUint(p.limitField(), p.c.PointerSize(), limit)
}

func (p rehashPolicy) checkSize(n uint64) {
	if n > mostBuckets {
		p.c.Refuse(engine.MemoryLimit, "a hash table for %d elements", n)
	}
}

// choose returns the first bucket count that is at least n.
func (p rehashPolicy) choose(n uint64) uint64 {
	if n == 0 {
		return 1
	}
	p.checkSize(n)
	i, _ := slices.BinarySearch(bucketCounts[:], uint32(n))
	p.setLimit(uint64(bucketCounts[i]))
	return uint64(bucketCounts[i])
}

// regrow returns how many buckets a table needs for its elements, or 0 if it has enough.
func (p rehashPolicy) regrow(buckets, elements uint64) uint64 {
	const firstElements = 11 // a table's first growth makes room for so many
	switch limit := p.c.LoadUint(p.limitField(), p.c.PointerSize()); {
	case elements <= limit:
		return 0
	case limit == 0:
		elements = max(elements, firstElements)
	}
	p.checkSize(max(elements, buckets))
	needed := uint64(float64(elements) / p.load)
	if needed >= buckets {
		return p.choose(max(needed+1, 2*buckets))
	}
	p.setLimit(buckets)
	return 0
}
