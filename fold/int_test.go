package fold_test

import (
	"flag"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/globalopt/globalopt/fold"
)

// TestMain makes the properties repeatable. Flags on the command line still win.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "5000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

func power(n int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(n)) }

func drawWidth(t *rapid.T) int {
	return rapid.OneOf(rapid.IntRange(1, 260), rapid.SampledFrom([]int{8, 32, 63, 64, 65, 127, 128, 129})).Draw(t, "width")
}

// drawBits returns a number below 2^width. Many are short, or close to a power of two.
func drawBits(t *rapid.T, width int) *big.Int {
	v := new(big.Int).SetBytes(rapid.SliceOfN(rapid.Byte(), width/8+1, width/8+1).Draw(t, "bytes"))
	v.Rsh(v, uint(rapid.IntRange(0, width+8).Draw(t, "shift")))
	if rapid.Bool().Draw(t, "negate") {
		v.Neg(v)
	}
	v.Add(v, power(width-rapid.IntRange(0, width).Draw(t, "near")))
	return v.Mod(v, power(width))
}

// read gives the bits v of a width a sign.
func read(v *big.Int, width int, s fold.Signedness) *big.Int {
	v = new(big.Int).Mod(v, power(width))
	if s == fold.Signed && v.Bit(width-1) != 0 {
		v.Sub(v, power(width))
	}
	return v
}

func fits(v *big.Int, width int, s fold.Signedness) bool { return read(v, width, s).Cmp(v) == 0 }

func clamp(v *big.Int, width int, s fold.Signedness) *big.Int {
	low, end := new(big.Int), power(width)
	if s == fold.Signed {
		low, end = low.Neg(power(width-1)), power(width-1)
	}
	return slices.SortedFunc(slices.Values([]*big.Int{low, v, end.Sub(end, big.NewInt(1))}), (*big.Int).Cmp)[1]
}

// A pair is two operands, both as Ints and as the numbers that they stand for.
type pair struct {
	*rapid.T
	width  int
	s      fold.Signedness
	noWrap fold.Flags
	x, y   fold.Int
	a, b   *big.Int
}

func checkPairs(t *testing.T, property func(pair)) {
	rapid.Check(t, func(t *rapid.T) {
		p := pair{T: t, width: drawWidth(t), noWrap: fold.NUW}
		if rapid.Bool().Draw(t, "signed") {
			p.s, p.noWrap = fold.Signed, fold.NSW
		}
		p.a, p.b = read(drawBits(t, p.width), p.width, p.s), read(drawBits(t, p.width), p.width, p.s)
		p.x, p.y = fold.IntFromBig(p.width, p.a), fold.IntFromBig(p.width, p.b)
		property(p)
	})
}

func (p pair) equal(name string, got fold.Int, want *big.Int) {
	if want = read(want, got.Width(), p.s); got.Big(p.s).Cmp(want) != 0 {
		p.Fatalf("%s of %v and %v = %v, want %v", name, p.x, p.y, got, want)
	}
}

// expect returns a check of a result and its status, which is poison unless valid.
func (p pair) expect(name string, want *big.Int, valid bool) func(fold.Int, fold.Status) {
	return func(got fold.Int, status fold.Status) {
		if p.equal(name, got, want); status&^fold.Poison != 0 || (status == 0) != valid {
			p.Fatalf("%s of %v and %v is %v, but valid is %v", name, p.x, p.y, status, valid)
		}
	}
}

func TestIntArithmetic(t *testing.T) {
	checkPairs(t, func(p pair) {
		sum, difference, product := new(big.Int).Add(p.a, p.b), new(big.Int).Sub(p.a, p.b), new(big.Int).Mul(p.a, p.b)
		p.expect("add", sum, fits(sum, p.width, p.s))(p.x.Add(p.y, p.noWrap))
		p.expect("sub", difference, fits(difference, p.width, p.s))(p.x.Sub(p.y, p.noWrap))
		p.expect("mul", product, fits(product, p.width, p.s))(p.x.Mul(p.y, p.noWrap))
		p.expect("wrapping mul", product, true)(p.x.Mul(p.y, 0))
		p.equal("add.sat", p.x.AddSat(p.y, p.s), clamp(sum, p.width, p.s))
		p.equal("sub.sat", p.x.SubSat(p.y, p.s), clamp(difference, p.width, p.s))
		p.equal("abs", p.x.Abs(), new(big.Int).Abs(read(p.a, p.width, fold.Signed)))
		if got, _ := p.x.Compare(p.y, p.s, 0); got != []fold.Order{fold.Less, fold.Equal, fold.Greater}[p.a.Cmp(p.b)+1] {
			p.Fatalf("%v and %v compare as %v", p.x, p.y, got)
		}
	})
}

func TestIntDivision(t *testing.T) {
	checkPairs(t, func(p pair) {
		if p.b.Sign() == 0 || !fits(new(big.Int).Quo(p.a, p.b), p.width, p.s) {
			_, div := p.x.Div(p.y, p.s, 0)
			if _, rem := p.x.Rem(p.y, p.s); div != fold.Undefined || rem != fold.Undefined {
				p.Fatalf("%v by %v is %v and %v, want undefined", p.x, p.y, div, rem)
			}
			return
		}
		quo, rem := new(big.Int).QuoRem(p.a, p.b, new(big.Int))
		p.expect("div exact", quo, rem.Sign() == 0)(p.x.Div(p.y, p.s, fold.Exact))
		p.expect("rem", rem, true)(p.x.Rem(p.y, p.s))
	})
}

func TestIntShifts(t *testing.T) {
	checkPairs(t, func(p pair) {
		n := rapid.IntRange(0, p.width).Draw(p.T, "count")
		count, inRange := fold.NewInt(p.width, int64(n)), n < p.width
		left, right := new(big.Int).Lsh(p.a, uint(n)), new(big.Int).Rsh(p.a, uint(n))
		p.expect("shl", left, inRange && fits(left, p.width, p.s))(p.x.Shl(count, p.noWrap))
		p.expect("shr", right, inRange)(p.x.Shr(count, p.s, 0))
		p.expect("shr exact", right, inRange && new(big.Int).Mod(p.a, power(n)).Sign() == 0)(p.x.Shr(count, p.s, fold.Exact))
		if inRange {
			p.expect("shl.sat", clamp(left, p.width, p.s), true)(p.x.ShlSat(count, p.s))
		}
		joined := new(big.Int).Lsh(p.a, uint(p.width))
		joined.Add(joined, read(p.b, p.width, fold.Unsigned))
		p.equal("fshl", p.x.FunnelShl(p.y, count), new(big.Int).Rsh(joined, uint(p.width-n%p.width)))
		p.equal("fshr", p.x.FunnelShr(p.y, count), new(big.Int).Rsh(joined, uint(n%p.width)))
	})
}

func TestIntCasts(t *testing.T) {
	checkPairs(t, func(p pair) {
		if width := drawWidth(p.T); width < p.width {
			p.expect("trunc", p.a, fits(p.a, width, p.s))(p.x.Trunc(width, p.noWrap))
		} else {
			p.expect("extend", p.a, p.a.Bit(p.width-1) == 0)(p.x.Extend(width, p.s, fold.NonNeg))
		}
		words := make([]uint64, (p.width+63)/64)
		p.x.PutWords(words)
		p.equal("words", fold.IntFromWords(p.width, words...), p.a)
		p.equal("int64", fold.NewInt(64, p.x.Int64()), read(p.a, p.width, fold.Signed))
	})
}

func TestIntBits(t *testing.T) {
	checkPairs(t, func(p pair) {
		both := new(big.Int).And(p.a, p.b)
		p.equal("and", p.x.And(p.y), both)
		p.equal("xor", p.x.Xor(p.y), new(big.Int).Xor(p.a, p.b))
		p.expect("or disjoint", new(big.Int).Or(p.a, p.b), both.Sign() == 0)(p.x.Or(p.y, fold.Disjoint))

		unsigned := read(p.a, p.width, fold.Unsigned)
		digits := new(big.Int).Add(unsigned, power(p.width)).Text(2)[1:]
		want := [3]int{strings.Count(digits, "1"), p.width - len(strings.TrimLeft(digits, "0")), p.width - len(strings.TrimRight(digits, "0"))}
		if got := [3]int{p.x.OnesCount(), p.x.LeadingZeros(), p.x.TrailingZeros()}; got != want {
			p.Fatalf("ones, leading and trailing zeros of %s = %v, want %v", digits, got, want)
		}
		reversed := []byte(digits)
		slices.Reverse(reversed)
		mirror, _ := new(big.Int).SetString(string(reversed), 2)
		p.equal("bitreverse", p.x.Reverse(), mirror)
		if p.width%8 == 0 {
			bytes := unsigned.FillBytes(make([]byte, p.width/8))
			slices.Reverse(bytes)
			p.equal("bswap", p.x.ReverseBytes(), new(big.Int).SetBytes(bytes))
		}
	})
}
