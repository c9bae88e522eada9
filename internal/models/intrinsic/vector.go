package intrinsic

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
)

// vectorModel finds an intrinsic that moves or counts lanes.
func vectorModel(name string) *engine.Model {
	var eval func(*engine.Call)
	switch name {
	case "stepvector":
		return lanewise.Model(func(l *lanewise.Lane) { l.PutInt(l.Index) })
	case "get.active.lane.mask":
		return lanewise.Model(func(l *lanewise.Lane) {
			base, n := l.Uint(0), l.Uint(1)
			l.PutBool(base < n && uint64(l.Index) < n-base)
		})
	case "vector.reverse":
		eval = reverse
	case "vector.interleave2":
		eval = interleave
	case "vector.deinterleave2":
		eval = deinterleave
	case "vector.extract":
		eval = func(c *engine.Call) { c.Return(subvector(c, c.Words(0), c.ResultType(), c.Uint(1))...) }
	case "vector.insert":
		eval = insert
	case "vector.extract.last.active":
		eval = lastActive
	case "cttz.elts":
		eval = firstActive
	default:
		return nil
	}
	return &engine.Model{Eval: eval, Effects: engine.Effects{Known: true}}
}

// lanes splits argument i into the words of each lane.
func lanes(c *engine.Call, i int) [][]engine.Value {
	return slices.Collect(slices.Chunk(c.Words(i), max(c.Machine.WordCount(c.ArgType(i).Lane()), 1)))
}

// mask returns which lanes of argument i are set.
func mask(c *engine.Call, i int) []bool {
	set := make([]bool, len(c.Words(i)))
	for lane, word := range c.Words(i) {
		set[lane] = c.Plain(word) != 0
	}
	return set
}

func requireLanes(c *engine.Call, got, want int) {
	if got != want {
		c.Refuse(engine.Unsupported, "@%s is called with vectors of different lengths", c.Func.Name)
	}
}

func reverse(c *engine.Call) {
	all := lanes(c, 0)
	slices.Reverse(all)
	c.Return(slices.Concat(all...)...)
}

func interleave(c *engine.Call) {
	even, odd := lanes(c, 0), lanes(c, 1)
	requireLanes(c, len(odd), len(even))
	var words []engine.Value
	for i := range even {
		words = append(append(words, even[i]...), odd[i]...)
	}
	c.Return(words...)
}

func deinterleave(c *engine.Call) {
	var halves [2][]engine.Value
	for i, lane := range lanes(c, 0) {
		halves[i%2] = append(halves[i%2], lane...)
	}
	c.Return(slices.Concat(halves[:]...)...)
}

// subvector returns the words of a vector of type t that starts at a lane of a longer one.
func subvector(c *engine.Call, words []engine.Value, t *ir.Type, lane uint64) []engine.Value {
	n := c.Machine.WordCount(t)
	start := int(min(lane, uint64(len(words)))) * c.Machine.WordCount(t.Lane())
	if t.Kind != ir.VectorKind || start+n > len(words) {
		c.Refuse(engine.Unsupported, "@%s reaches past the end of its vector", c.Func.Name)
	}
	return words[start:][:n]
}

func insert(c *engine.Call) {
	words := slices.Clone(c.Words(0))
	copy(subvector(c, words, c.ArgType(1), c.Uint(2)), c.Words(1))
	c.Return(words...)
}

func lastActive(c *engine.Call) {
	data, set := lanes(c, 0), mask(c, 1)
	requireLanes(c, len(set), len(data))
	c.Return(c.Words(2)...)
	for i := range set {
		if set[i] {
			c.Return(data[i]...)
		}
	}
}

func firstActive(c *engine.Call) {
	set := mask(c, 0)
	switch first := slices.Index(set, true); {
	case first >= 0:
		c.ReturnInt(int64(first))
	case c.Uint(1) != 0:
		c.Return(c.Poison())
	default:
		c.ReturnInt(int64(len(set)))
	}
}
