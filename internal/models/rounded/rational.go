package rounded

import "math/big"

// maxExactBits is more than the significand of any float, or of any tie between two, can hold.
const maxExactBits = 256

// rational returns fn's value if it is a number that could be a float or a tie, and may return
// it if it is any other rational. The operands are none of the special cases.
func (fn Func) rational(x, y *big.Float) *big.Rat {
	switch fn {
	case Pow:
		return exactPower(x, y)
	case Exp2:
		return exactPower(two, x)
	case Exp10:
		return exactPower(integer(10), x)
	case Log2:
		if x.MinPrec() == 1 {
			return big.NewRat(int64(exponent(x)-1), 1)
		}
	case Log10:
		// 10ⁿ has n factors of two.
		if _, n := oddPart(x); n > 0 && n < maxExactBits && integerPower(10, n).Cmp(x) == 0 {
			return big.NewRat(int64(n), 1)
		}
	case Cbrt:
		return exactCbrt(x)
	case Hypot:
		// Legs of very different sizes have no hypotenuse that is short enough.
		if gap := exponent(x) - exponent(y); max(gap, -gap) < maxExactBits {
			c := calc(4 * maxExactBits)
			return exactPower(c.add(c.mul(x, x), c.mul(y, y)), big.NewFloat(0.5))
		}
	case Tgamma:
		if n, _ := x.Int64(); x.IsInt() && n < maxExactBits {
			return new(big.Rat).SetInt(new(big.Int).MulRange(1, n-1))
		}
	}
	return nil
}

// oddPart splits a nonzero x into odd·2^exp.
func oddPart(x *big.Float) (odd *big.Int, exp int) {
	exp = exponent(x) - int(x.MinPrec())
	odd, _ = scale(x, -exp).Int(nil)
	return odd, exp
}

func integerPower(base int64, n int) *big.Float {
	return new(big.Float).SetInt(new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(n)), nil))
}

func dyadic(odd *big.Int, exp int) *big.Rat {
	r, _ := scale(new(big.Float).SetInt(odd), exp).Rat(nil)
	return r
}

func exactPower(x, y *big.Float) *big.Rat {
	odd, exp := oddPart(x)
	// Each binary place of y takes a square root, which has to be exact.
	for ; !y.IsInt(); y = scale(y, 1) {
		root := new(big.Int).Sqrt(odd)
		if exp%2 != 0 || new(big.Int).Mul(root, root).Cmp(odd) != 0 {
			return nil
		}
		odd, exp = root, exp/2
	}
	if exponent(y) > 16 {
		return nil
	}
	n, _ := y.Int64()
	if total := int64(exp) * n; max(total, -total) > 1<<16 {
		return nil
	}
	if odd.BitLen() > 1 && (n < 0 || int64(odd.BitLen()-1)*n > maxExactBits) {
		return nil
	}
	return dyadic(odd.Exp(odd, big.NewInt(max(n, -n)), nil), exp*int(n))
}

func exactCbrt(x *big.Float) *big.Rat {
	odd, exp := oddPart(x)
	if exp%3 != 0 {
		return nil
	}
	root := nearest(calc(128).approximate(Cbrt, new(big.Float).SetInt(odd), nil))
	if new(big.Int).Exp(root, big.NewInt(3), nil).Cmp(odd) != 0 {
		return nil
	}
	return dyadic(root, exp/3)
}
