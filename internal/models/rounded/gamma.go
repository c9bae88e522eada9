package rounded

import (
	"math/big"
	"sync"
)

// erf takes a positive x.
func (c calc) erf(x *big.Float) *big.Float {
	square := c.mul(x, x)
	if c.inTail(square) {
		return one
	}
	sum := c.series(scale(square, 1), func(k int64) (int64, int64) { return 1, 2*k + 1 })
	return c.mul(c.mul(scale(x, 1), sum), c.bell(square))
}

func (c calc) erfc(x *big.Float) *big.Float {
	square := c.mul(x, x)
	switch {
	case x.Signbit():
		return c.add(one, c.erf(abs(x)))
	case c.inTail(square):
		// The series diverges, but only after its terms have dropped below the precision.
		sum := c.series(c.quo(integer(-1), scale(square, 1)), func(k int64) (int64, int64) { return 2*k - 1, 1 })
		return c.quo(c.mul(sum, c.bell(square)), x)
	}
	whole, _ := square.Int64()
	c += calc(whole*3/2 + 8) // the bits that cancel
	return c.sub(one, c.erf(x))
}

// inTail reports whether exp(-square) is far below the last place of 1.
func (c calc) inTail(square *big.Float) bool { return square.Cmp(integer(int64(c))) > 0 }

// bell returns exp(-square)/√π.
func (c calc) bell(square *big.Float) *big.Float {
	return c.quo(c.exp(withSign(square, true)), c.sqrt(c.pi()))
}

// GammaIsNegative reports whether Γ(x) is below zero, or is the infinity that -0 gives.
func GammaIsNegative(x *big.Float) bool {
	if !x.Signbit() || x.IsInf() || x.IsInt() {
		return x.Signbit() && x.Sign() == 0
	}
	whole, _ := x.Int(nil)
	return whole.Bit(0) == 0
}

// lgamma returns log|Γ(x)|. Its error is absolute where the result is small.
func (c calc) lgamma(x *big.Float) *big.Float {
	if x.Signbit() {
		fraction := c.sub(x, new(big.Float).SetInt(nearest(x)))
		sine := abs(c.sin(c.mul(fraction, c.pi()), 0))
		return c.sub(c.log(c.quo(c.pi(), sine)), c.lgamma(c.sub(one, x)))
	}
	// Stirling's series is good to c bits from here on.
	threshold := scale(integer(8), min(int(c)/(2*stirlingTerms)+1, 16))
	product := one
	for ; x.Cmp(threshold) < 0; x = c.add(x, one) {
		product = c.mul(product, x)
	}
	sum := c.sub(c.mul(c.sub(x, big.NewFloat(0.5)), c.log(x)), x)
	sum = c.add(sum, c.log(c.quo(c.sqrt(scale(c.pi(), 1)), product)))
	power, square := c.quo(one, x), c.mul(x, x)
	for _, coefficient := range stirling() {
		term := c.mul(c.float().SetRat(coefficient), power)
		if exponent(term) < -int(c) {
			break
		}
		sum, power = c.add(sum, term), c.quo(power, square)
	}
	return sum
}

const stirlingTerms = 48

// stirling returns B₂ₖ/(2k·(2k-1)) for k from 1, by way of the tangent numbers.
var stirling = sync.OnceValue(func() []*big.Rat {
	var tangent [stirlingTerms]*big.Int
	for k := range tangent {
		tangent[k] = new(big.Int).MulRange(1, int64(k))
	}
	for k := 1; k < stirlingTerms; k++ {
		for j := k; j < stirlingTerms; j++ {
			left := new(big.Int).Mul(tangent[j-1], big.NewInt(int64(j-k)))
			tangent[j].Mul(tangent[j], big.NewInt(int64(j-k+2))).Add(tangent[j], left)
		}
	}
	coefficients := make([]*big.Rat, stirlingTerms)
	for i, t := range tangent {
		four := new(big.Int).Lsh(big.NewInt(1), uint(2*i+2))
		den := new(big.Int).Sub(four, big.NewInt(1))
		den.Mul(den, four).Mul(den, big.NewInt(int64((2*i+1)*(1-i%2*2))))
		coefficients[i] = new(big.Rat).SetFrac(t, den)
	}
	return coefficients
})
