package fold

// Add returns x+y. It honours [NSW] and [NUW]; with either, [Poison] means that it overflowed.
func (x Int) Add(y Int, flags Flags) (Int, Status) {
	z := x.add(y)
	return z, Poison.when(flags&NUW != 0 && z.cmp(x) < 0 ||
		flags&NSW != 0 && x.Negative() == y.Negative() && z.Negative() != x.Negative())
}

// Sub returns x-y. It honours [NSW] and [NUW].
func (x Int) Sub(y Int, flags Flags) (Int, Status) {
	z := x.sub(y)
	return z, Poison.when(flags&NUW != 0 && x.cmp(y) < 0 ||
		flags&NSW != 0 && x.Negative() != y.Negative() && z.Negative() != x.Negative())
}

// Mul returns x·y. It honours [NSW] and [NUW].
func (x Int) Mul(y Int, flags Flags) (Int, Status) {
	z := x.mul(y)
	return z, Poison.when(flags&NUW != 0 && x.mulWraps(y) ||
		flags&NSW != 0 && (x.Abs().mulWraps(y.Abs()) || !z.IsZero() && z.Negative() != (x.Negative() != y.Negative())))
}

// mulWraps reports whether the unsigned product needs more bits than the width.
func (x Int) mulWraps(y Int) bool {
	// The product has this many bits or one fewer.
	if most := x.bitLen() + y.bitLen(); most != x.width+1 {
		return most > x.width
	}
	quo, _ := x.mul(y).divMod(y)
	return quo.cmp(x) != 0
}

// Div returns x/y, rounded toward zero. It honours [Exact].
// Dividing by zero, or the least signed integer by -1, is [Undefined].
func (x Int) Div(y Int, s Signedness, flags Flags) (Int, Status) {
	quo, rem, status := x.divide(y, s)
	return quo, status | Poison.when(flags&Exact != 0 && !rem.IsZero())
}

// Rem returns the remainder of [Int.Div], and is [Undefined] where that is.
func (x Int) Rem(y Int, s Signedness) (Int, Status) {
	_, rem, status := x.divide(y, s)
	return rem, status
}

func (x Int) divide(y Int, s Signedness) (quo, rem Int, status Status) {
	if y.IsZero() || s == Signed && y.Not().IsZero() && x.Equal(MinInt(x.width, Signed)) {
		zero := NewInt(x.width, 0)
		return zero, zero, Undefined
	}
	xNeg, yNeg := x.isBelowZero(s), y.isBelowZero(s)
	quo, rem = x.negIf(xNeg).divMod(y.negIf(yNeg))
	return quo.negIf(xNeg != yNeg), rem.negIf(xNeg), 0
}

func (x Int) isBelowZero(s Signedness) bool { return s == Signed && x.Negative() }

// Or returns the bits set in x or y. It honours [Disjoint].
func (x Int) Or(y Int, flags Flags) (Int, Status) {
	both := x.And(y)
	return x.Xor(y).Xor(both), Poison.when(flags&Disjoint != 0 && !both.IsZero())
}

// Shl shifts x left. It honours [NSW] and [NUW]. A count that reaches the width gives [Poison].
func (x Int) Shl(count Int, flags Flags) (Int, Status) {
	n := count.atMost(x.width)
	z := x.shl(n)
	return z, Poison.when(n == x.width ||
		flags&NUW != 0 && !z.shr(n).Equal(x) ||
		flags&NSW != 0 && !z.shiftRight(n, Signed).Equal(x))
}

// Shr shifts x right, as lshr or ashr. It honours [Exact].
// A count that reaches the width gives [Poison].
func (x Int) Shr(count Int, s Signedness, flags Flags) (Int, Status) {
	n := count.atMost(x.width)
	z := x.shiftRight(n, s)
	return z, Poison.when(n == x.width || flags&Exact != 0 && !z.shl(n).Equal(x))
}

func (x Int) shiftRight(n int, s Signedness) Int {
	if x.isBelowZero(s) {
		return x.Not().shr(n).Not()
	}
	return x.shr(n)
}

func (x Int) atMost(limit int) int {
	if x.bitLen() > 64 {
		return limit
	}
	return int(min(x.Uint64(), uint64(limit)))
}

// Trunc keeps the low bits of x. It honours [NSW] and [NUW].
func (x Int) Trunc(width int, flags Flags) (Int, Status) {
	z := x.resize(width)
	return z, Poison.when(flags&NUW != 0 && x.bitLen() > width ||
		flags&NSW != 0 && !z.extend(x.width, Signed).Equal(x))
}

// Extend widens x, as zext or sext. It honours [NonNeg].
func (x Int) Extend(width int, s Signedness, flags Flags) (Int, Status) {
	return x.extend(width, s), Poison.when(flags&NonNeg != 0 && x.Negative())
}

func (x Int) extend(width int, s Signedness) Int {
	if x.isBelowZero(s) {
		return x.Not().resize(width).Not()
	}
	return x.resize(width)
}

// Compare orders x and y. It honours [SameSign].
func (x Int) Compare(y Int, s Signedness, flags Flags) (Order, Status) {
	sign, mixed := x.cmp(y), x.Negative() != y.Negative()
	if mixed && s == Signed {
		sign = -sign
	}
	return orderOf(sign), Poison.when(flags&SameSign != 0 && mixed)
}

// Abs returns the magnitude of x. That of the least signed integer is itself.
func (x Int) Abs() Int { return x.negIf(x.Negative()) }

// AddSat returns x+y, clamped to the width.
func (x Int) AddSat(y Int, s Signedness) Int {
	z, status := x.Add(y, s.noWrap())
	return z.clamp(status, s, y.isBelowZero(s))
}

// SubSat returns x-y, clamped to the width.
func (x Int) SubSat(y Int, s Signedness) Int {
	z, status := x.Sub(y, s.noWrap())
	return z.clamp(status, s, !y.isBelowZero(s))
}

// ShlSat shifts x left and clamps it to the width. A count that reaches the width gives [Poison].
func (x Int) ShlSat(count Int, s Signedness) (Int, Status) {
	z, status := x.Shl(count, s.noWrap())
	return z.clamp(status, s, x.isBelowZero(s)), Poison.when(count.atMost(x.width) == x.width)
}

func (s Signedness) noWrap() Flags {
	if s == Signed {
		return NSW
	}
	return NUW
}

// clamp replaces a result that overflowed with the end of the range that it left by.
func (x Int) clamp(status Status, s Signedness, downward bool) Int {
	switch {
	case status&Poison == 0:
		return x
	case downward:
		return MinInt(x.width, s)
	}
	return MaxInt(x.width, s)
}
