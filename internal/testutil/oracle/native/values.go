package native

import (
	"math/rand/v2"

	"github.com/globalopt/globalopt/fold"
)

// Formats lists every float format.
var Formats = [...]fold.Format{fold.Half, fold.BFloat, fold.Single, fold.Double, fold.X87, fold.Quad}

// A Source supplies the values of one operand.
type Source struct {
	Edges  []fold.Int
	Random func(*rand.Rand) fold.Int
}

// Ints supplies integers of a width.
func Ints(width int) Source {
	s := Source{Random: func(r *rand.Rand) fold.Int { return randomInt(r, width) }}
	for _, n := range []int{0, 1, 2, -1, -2, width - 1, width} {
		s.Edges = append(s.Edges, fold.NewInt(width, int64(n)))
	}
	s.Edges = append(s.Edges, fold.MinInt(width, fold.Signed), fold.MaxInt(width, fold.Signed))
	return s
}

// randomInt favours short values and long runs of equal bits, which reach carries and ties.
func randomInt(r *rand.Rand, width int) fold.Int {
	words := make([]uint64, (width+63)/64)
	for i := range words {
		words[i] = r.Uint64()
	}
	x, count := fold.IntFromWords(width, words...), fold.NewInt(width, int64(r.IntN(width)))
	switch r.IntN(5) {
	case 0:
		return count
	case 1, 2:
		x, _ = x.Shr(count, fold.Signed, 0)
	case 3:
		x, _ = x.Shl(count, 0)
	}
	return x
}

// Floats supplies the encodings of floats of a format.
func Floats(f fold.Format) Source {
	s := Source{Random: func(r *rand.Rand) fold.Int { return randomFloat(r, f).Bits() }}
	least, greatest := f.Zero().NextUp(), f.Inf().Neg().NextUp().Abs()
	leastNormal, _ := fold.AnyFPU.Ldexp(least, f.Precision()-1)
	signaling, _ := f.Inf().Bits().Add(fold.NewInt(f.Width(), 3), 0)
	edges := []fold.Float{f.Zero(), least, leastNormal, greatest, f.Inf(), f.NaN(0), f.NaN(5), f.FromBits(signaling)}
	for _, v := range []float64{0.5, 1, 2, 2.5, 3, 1 << 31} {
		x, _ := f.FromFloat64(v)
		edges = append(edges, x)
	}
	for _, x := range edges {
		s.Edges = append(s.Edges, x.Bits(), x.Neg().Bits())
	}
	return s
}

func randomFloat(r *rand.Rand, f fold.Format) fold.Float {
	x, _ := f.FromInt(randomInt(r, f.Precision()+1), fold.Signed)
	x, _ = x.Frexp()
	spread := []int{2, 8, f.Precision() + 4, f.MaxExp() + f.Precision()}[r.IntN(4)]
	x, _ = fold.AnyFPU.Ldexp(x, r.IntN(2*spread+1)-spread)
	return x
}

// Inputs returns operand lists, the same on every call: all combinations of edge values, or a
// sample where they are too many, and then n random ones.
func Inputs(n int, sources ...Source) [][]fold.Int {
	const maxCombinations = 1000
	r := rand.New(rand.NewPCG(1, uint64(n)))
	combinations := 1
	for _, s := range sources {
		combinations *= len(s.Edges)
	}
	edges := min(combinations, maxCombinations)
	inputs := make([][]fold.Int, edges+n)
	for i := range inputs {
		pick := i
		if combinations > edges {
			pick = r.IntN(combinations)
		}
		for _, s := range sources {
			if i < edges {
				inputs[i] = append(inputs[i], s.Edges[pick%len(s.Edges)])
				pick /= len(s.Edges)
			} else {
				inputs[i] = append(inputs[i], s.Random(r))
			}
		}
	}
	return inputs
}

// Vectors supplies vectors of n lanes.
func Vectors(n int, lane Source) Source {
	width := lane.Edges[0].Width()
	build := func(value func(i int) fold.Int) fold.Int {
		z := fold.NewInt(n*width, 0)
		for i := range n {
			x, _ := value(i).Extend(n*width, fold.Unsigned, 0)
			x, _ = x.Shl(fold.NewInt(n*width, int64(i*width)), 0)
			z = z.Xor(x)
		}
		return z
	}
	s := Source{Random: func(r *rand.Rand) fold.Int { return build(func(int) fold.Int { return lane.Random(r) }) }}
	for first := range lane.Edges {
		s.Edges = append(s.Edges, build(func(i int) fold.Int { return lane.Edges[(first+i)%len(lane.Edges)] }))
	}
	return s
}
