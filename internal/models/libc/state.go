package libc

import (
	"os"
	"time"

	"github.com/globalopt/globalopt/internal/engine"
)

// stateFunctions use state that other modules share, or the clock, and so are never folded.
func stateFunctions() table {
	draw := function{takes(), func(c call) { c.ReturnUint(uint64(c.process.random.next())) }}
	seed := function{takes(ignores), func(c call) { c.process.random.seed(uint32(c.Uint(0))) }}
	return table{
		"rand": draw, "random": draw, "srand": seed, "srandom": seed,
		"getenv": {takes(reads), returnZero}, "secure_getenv": {takes(reads), returnZero}, "isatty": {takes(ignores), returnZero},
		"getpid":        {takes(), func(c call) { c.ReturnInt(int64(os.Getpid())) }},
		"strtok":        {takes(escapes, reads), func(c call) { nextToken(c, c.Private("strtok", c.pointerSize, c.pointerSize, nil)) }},
		"strerror":      {takes(ignores), func(c call) { c.Return(c.privateString(c.errorText(c.Uint(0)))) }},
		"setlocale":     {takes(ignores, reads), setlocale},
		"time":          {takes(writes), currentTime},
		"clock":         {takes(), func(c call) { c.ReturnInt(time.Since(c.process.started).Microseconds()) }},
		"clock_gettime": {takes(ignores, writes), func(c call) { c.storeTime(c.Arg(1), time.Nanosecond) }},
		"gettimeofday":  {takes(writes, writes), func(c call) { c.storeTime(c.Arg(0), time.Microsecond) }},
	}
}

// A generator is the additive feedback generator behind glibc's rand: x[i] = x[i-31] + x[i-3].
type generator struct {
	ring [31]uint32
	at   int
}

func (g *generator) seed(seed uint32) {
	const multiplier, modulus = 16807, 1<<31 - 1
	g.ring[0], g.at = max(seed, 1), 0
	for i := 1; i < len(g.ring); i++ {
		g.ring[i] = uint32((int64(int32(g.ring[i-1]))*multiplier%modulus + modulus) % modulus)
	}
	for range 10 * len(g.ring) {
		g.next()
	}
}

func (g *generator) next() uint32 {
	ahead := &g.ring[(g.at+3)%len(g.ring)]
	*ahead += g.ring[g.at]
	g.at = (g.at + 1) % len(g.ring)
	return *ahead >> 1
}

// errorText knows the errors that the models set.
func (c call) errorText(code uint64) string {
	switch code {
	case 0:
		return "Success"
	case badFile:
		return "Bad file descriptor"
	case noMemory:
		return "Cannot allocate memory"
	case busy:
		return "Device or resource busy"
	case invalid:
		return "Invalid argument"
	case outOfDomain:
		return "Numerical argument out of domain"
	case outOfRange:
		return "Numerical result out of range"
	}
	c.Refuse(engine.Unsupported, "@%s of the error number %d", c.Func.Name, code)
	return ""
}

func setlocale(c call) {
	name := "C"
	if !c.IsNull(c.Arg(1)) {
		name = string(c.CString(c.Arg(1)))
	}
	if name == "" || name == "C" || name == "POSIX" {
		c.Return(c.privateString("C"))
	} else {
		c.Return(value{})
	}
}

func currentTime(c call) {
	now := time.Now().Unix()
	if !c.IsNull(c.Arg(0)) {
		c.StoreUint(c.Arg(0), uint64(c.resultBits()+7)/8, uint64(now))
	}
	c.ReturnInt(now)
}

// storeTime stores the seconds and the fraction of a time that never runs backwards.
func (c call) storeTime(p value, unit time.Duration) {
	now := c.process.started.Add(time.Since(c.process.started))
	c.StoreUint(p, c.longSize, uint64(now.Unix()))
	c.StoreUint(p.Add(c.longSize), c.longSize, uint64(now.Nanosecond()/int(unit)))
	c.ReturnUint(0)
}
