package libc

import (
	"math/bits"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
)

func arithmeticFunctions() table {
	return table{
		"abs": {takes(ignores), abs}, "labs": {takes(ignores), abs}, "llabs": {takes(ignores), abs}, "imaxabs": {takes(ignores), abs},
		"div":     {takes(ignores, ignores), div},
		"ldiv":    {takes(ignores, ignores), div},
		"lldiv":   {takes(ignores, ignores), div},
		"imaxdiv": {takes(ignores, ignores), div},
		"ffs":     {takes(ignores), ffs}, "ffsl": {takes(ignores), ffs}, "ffsll": {takes(ignores), ffs},
		"htonl": {takes(ignores), networkOrder}, "ntohl": {takes(ignores), networkOrder},
		"htons": {takes(ignores), networkOrder}, "ntohs": {takes(ignores), networkOrder},
		"rand_r": {takes(writes), randR},
	}
}

// isLeast reports whether argument i is the one negative number of its type that has no opposite.
func isLeast(c call, i int) bool { return c.Uint(i) == 1<<(c.Machine.Layout.Bits(c.ArgType(i))-1) }

func abs(c call) {
	if isLeast(c, 0) {
		c.undefined("the result is out of range")
	}
	c.ReturnInt(max(c.Int(0), -c.Int(0)))
}

// returnedInMemory returns the form of a function whose first parameter is where its result goes.
func returnedInMemory(name string) (f function, ok bool) {
	return function{takes(writes, ignores, ignores), divInMemory}, strings.HasSuffix(name, "div")
}

// divide returns the quotient and remainder of argument i and the next.
func divide(c call, i int) (quotient, remainder uint64) {
	a, b := c.Int(i), c.Int(i+1)
	if b == 0 || b == -1 && isLeast(c, i) {
		c.undefined("the quotient is out of range")
	}
	return uint64(a / b), uint64(a % b)
}

func divInMemory(c call) {
	quotient, remainder := divide(c, 1)
	size := c.Machine.Layout.Size(c.ArgType(1))
	c.StoreUint(c.Arg(0), size, quotient)
	c.StoreUint(c.Arg(0).Add(size), size, remainder)
}

// div returns its pair in one word or in two, as the ABI has it.
func div(c call) {
	first, second := divide(c, 0)
	width := c.ArgType(0).Bits
	switch words := c.Machine.Shape(c.ResultType()).Words; {
	case len(words) == 2 && words[0].Bits == width:
		c.Return(value{Bits: first}, value{Bits: second})
	case len(words) == 1 && words[0].Bits == 2*width && !c.Machine.Layout.BigEndian:
		c.ReturnUint(second<<width | first&(1<<width-1))
	default:
		c.Refuse(engine.Unsupported, "@%s is declared with the unexpected result type %s", c.Func.Name, c.ResultType())
	}
}

func ffs(c call) {
	if n := c.Uint(0); n == 0 {
		c.ReturnUint(0)
	} else {
		c.ReturnInt(int64(bits.TrailingZeros64(n) + 1))
	}
}

func networkOrder(c call) {
	if c.Machine.Layout.BigEndian {
		c.ReturnUint(c.Uint(0))
	} else {
		c.ReturnUint(bits.ReverseBytes64(c.Uint(0)) >> (64 - c.resultBits()))
	}
}

// randR joins the upper bits of three steps of a linear congruential generator.
func randR(c call) {
	c.need(glibc, "the sequence")
	state, result := uint32(c.LoadUint(c.Arg(0), 4)), uint32(0)
	for _, width := range [...]int{11, 10, 10} {
		state = state*1103515245 + 12345
		result = result<<width | state>>16&(1<<width-1)
	}
	c.StoreUint(c.Arg(0), 4, uint64(state))
	c.ReturnUint(uint64(result))
}
