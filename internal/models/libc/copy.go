package libc

import "strings"

func copyFunctions() table {
	t := table{
		"memcpy": {takes(escapes, escapes, ignores), memcpy}, "wmemcpy": {takes(escapes, escapes, ignores), wide(memcpy)},
		"memmove": {takes(escapes, escapes, ignores), memmove}, "wmemmove": {takes(escapes, escapes, ignores), wide(memmove)},
		"mempcpy": {takes(escapes, escapes, ignores), mempcpy}, "wmempcpy": {takes(escapes, escapes, ignores), wide(mempcpy)},
		"memset": {takes(escapes, ignores, ignores), memset}, "wmemset": {takes(escapes, ignores, ignores), wide(memset)},
		"strcpy": {takes(escapes, reads), strcpy}, "wcscpy": {takes(escapes, reads), wide(strcpy)},
		"stpcpy": {takes(escapes, reads), stpcpy}, "wcpcpy": {takes(escapes, reads), wide(stpcpy)},
		"strncpy": {takes(escapes, reads, ignores), strncpy}, "wcsncpy": {takes(escapes, reads, ignores), wide(strncpy)},
		"stpncpy": {takes(escapes, reads, ignores), stpncpy}, "wcpncpy": {takes(escapes, reads, ignores), wide(stpncpy)},
		"strcat": {takes(escapes, reads), strcat}, "wcscat": {takes(escapes, reads), wide(strcat)},
		"strncat": {takes(escapes, reads, ignores), strncat}, "wcsncat": {takes(escapes, reads, ignores), wide(strncat)},
		"strlcpy":        {takes(writes, reads, ignores), strlcpy},
		"strlcat":        {takes(writes, reads, ignores), strlcat},
		"memccpy":        {takes(escapes, escapes, ignores, ignores), memccpy},
		"explicit_bzero": {takes(writes, ignores), bzero},
		"bzero":          {takes(writes, ignores), bzero},
		"bcopy":          {takes(escapes, escapes, ignores), func(c call) { c.Copy(c.Arg(1), c.Arg(0), c.Uint(2)) }},
	}
	fortified := table{}
	for name, f := range t {
		if !strings.HasPrefix(name, "b") {
			fortified["__"+name+"_chk"] = function{f.params.then(ignores), checked(len(f.params.fixed), f.eval)}
		}
	}
	return merge(t, fortified)
}

// checked turns a function into its _FORTIFY_SOURCE form, whose argument i is the destination's size.
func checked(i int, eval func(call)) func(call) {
	return func(c call) {
		c.room = c.Uint(i)
		eval(c)
	}
}

// reserve checks that the destination has room for n characters.
func (c call) reserve(n uint64) {
	if n > c.room {
		c.undefined("buffer overflow")
	}
}

// put copies n characters from src to character i of dst. The two must not overlap.
func (c call) put(dst value, i uint64, src value, n uint64) {
	c.reserve(i + n)
	dst, n = c.advance(dst, i), product(n, c.unit)
	if dst != src { // compilers assign a struct to itself with memcpy
		c.needApart(span{dst, n}, span{src, n})
	}
	c.Copy(dst, src, n)
}

// A span is a range of bytes.
type span struct {
	start value
	size  uint64
}

func (c call) needApart(a, b span) {
	if a.start.Bits > b.start.Bits {
		a, b = b, a
	}
	if a.start.Tag == b.start.Tag && b.start.Bits-a.start.Bits < a.size && b.size > 0 {
		c.undefined("the source and the destination overlap")
	}
}

func (c call) terminate(dst value, i uint64) {
	c.reserve(i + 1)
	c.StoreUint(c.advance(dst, i), c.unit, 0)
}

func memcpy(c call) {
	c.put(c.Arg(0), 0, c.Arg(1), c.Uint(2))
	c.Return(c.Arg(0))
}

func mempcpy(c call) {
	memcpy(c)
	c.Return(c.advance(c.Arg(0), c.Uint(2)))
}

func memmove(c call) {
	c.reserve(c.Uint(2))
	c.Copy(c.Arg(0), c.Arg(1), product(c.Uint(2), c.unit))
	c.Return(c.Arg(0))
}

func memccpy(c call) {
	limit := c.Uint(3)
	c.reserve(limit)
	i := c.index(c.Arg(1), c.char(2), limit)
	c.put(c.Arg(0), 0, c.Arg(1), min(i+1, limit))
	returnMatch(c, i+1, i < limit)
}

func memset(c call) {
	p, n := c.Arg(0), c.Uint(2)
	c.reserve(n)
	if c.Return(p); c.unit == 1 {
		c.Fill(p, byte(c.Uint(1)), n)
		return
	}
	for i := range n {
		c.StoreUint(c.advance(p, i), c.unit, c.Uint(1))
	}
}

func bzero(c call) {
	c.reserve(c.Uint(1))
	c.Fill(c.Arg(0), 0, c.Uint(1))
}

// copyString copies at most limit characters of the second argument, and a terminator, to
// character i of the first. It returns how many it copied.
func (c call) copyString(i, limit uint64) uint64 {
	n := c.length(c.Arg(1), limit)
	c.put(c.Arg(0), i, c.Arg(1), n)
	c.terminate(c.Arg(0), i+n)
	c.Return(c.Arg(0))
	return n
}

func strcpy(c call)  { c.copyString(0, unlimited) }
func stpcpy(c call)  { c.Return(c.advance(c.Arg(0), c.copyString(0, unlimited))) }
func strcat(c call)  { c.copyString(c.length(c.Arg(0), unlimited), unlimited) }
func strncat(c call) { c.copyString(c.length(c.Arg(0), unlimited), c.Uint(2)) }

func stpncpy(c call) {
	size := c.Uint(2)
	c.reserve(size)
	n := c.length(c.Arg(1), size)
	c.put(c.Arg(0), 0, c.Arg(1), n)
	c.Fill(c.advance(c.Arg(0), n), 0, product(size-n, c.unit))
	c.Return(c.advance(c.Arg(0), n))
}

func strncpy(c call) {
	stpncpy(c)
	c.Return(c.Arg(0))
}

func strlcpy(c call) { c.copyBounded(0) }
func strlcat(c call) { c.copyBounded(c.length(c.Arg(0), c.Uint(2))) }

func (c call) copyBounded(i uint64) {
	size, whole := c.Uint(2), c.length(c.Arg(1), unlimited)
	if c.reserve(size); i < size {
		c.copyString(i, size-i-1)
	}
	c.ReturnUint(i + whole)
}
