package libc

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/memory"
)

// The functions here read no character that the real ones need not, so a string may end in bytes
// that are unset or known only at run time.

const unlimited = math.MaxUint64

func stringFunctions() table {
	return table{
		"strlen": {takes(reads), strlen}, "wcslen": {takes(reads), wide(strlen)},
		"strnlen": {takes(reads, ignores), strnlen}, "wcsnlen": {takes(reads, ignores), wide(strnlen)},
		"strcmp": {takes(reads, reads), strcmp}, "wcscmp": {takes(reads, reads), wide(strcmp)},
		"strncmp": {takes(reads, reads, ignores), strncmp}, "wcsncmp": {takes(reads, reads, ignores), wide(strncmp)},
		"memcmp": {takes(reads, reads, ignores), memcmp}, "wmemcmp": {takes(reads, reads, ignores), wide(memcmp)},
		"bcmp": {takes(reads, reads, ignores), memcmp}, "__memcmpeq": {takes(reads, reads, ignores), memcmp},
		"strcoll":     {takes(reads, reads), func(c call) { c.NeedLocale(); strcmp(c) }},
		"strcasecmp":  {takes(reads, reads), func(c call) { c.compareStrings(unlimited, c.anyCase()) }},
		"strncasecmp": {takes(reads, reads, ignores), func(c call) { c.compareStrings(c.Uint(2), c.anyCase()) }},

		"strchr":  {takes(escapes, ignores), strchr},
		"index":   {takes(escapes, ignores), strchr},
		"wcschr":  {takes(escapes, ignores), wide(strchr)},
		"strrchr": {takes(escapes, ignores), strrchr},
		"rindex":  {takes(escapes, ignores), strrchr},
		"wcsrchr": {takes(escapes, ignores), wide(strrchr)},
		"memchr":  {takes(escapes, ignores, ignores), memchr}, "wmemchr": {takes(escapes, ignores, ignores), wide(memchr)},
		"memrchr":   {takes(escapes, ignores, ignores), func(c call) { returnLast(c, c.Uint(2)) }},
		"rawmemchr": {takes(escapes, ignores), func(c call) { returnFirst(c, unlimited) }},
		"strchrnul": {takes(escapes, ignores), func(c call) { c.Return(charOrEnd(c)) }},

		"strstr": {takes(escapes, reads), strstr}, "wcsstr": {takes(escapes, reads), wide(strstr)},
		"strcasestr": {takes(escapes, reads), strcasestr},
		"memmem":     {takes(escapes, ignores, reads, ignores), memmem},
		"strspn":     {takes(reads, reads), strspn}, "wcsspn": {takes(reads, reads), wide(strspn)},
		"strcspn": {takes(reads, reads), strcspn}, "wcscspn": {takes(reads, reads), wide(strcspn)},
		"strpbrk": {takes(escapes, reads), strpbrk}, "wcspbrk": {takes(escapes, reads), wide(strpbrk)},
		"strtok_r": {takes(escapes, reads, escapes), func(c call) { nextToken(c, c.Arg(2)) }},
		"strsep":   {takes(escapes, reads), strsep},
	}
}

// wide turns a function on char into its counterpart on wchar_t.
func wide(eval func(call)) func(call) {
	return func(c call) {
		c.need(hosted, "the size of wchar_t")
		c.unit = c.wcharSize
		eval(c)
	}
}

// advance returns the address of character i.
func (c call) advance(p value, i uint64) value { return p.Add(i * c.unit) }

func (c call) at(p value, i uint64) uint64 { return c.LoadUint(c.advance(p, i), c.unit) }

// char returns argument i as a character.
func (c call) char(i int) uint64 { return c.Uint(i) & (1<<(8*c.unit) - 1) }

// index returns where a character first occurs, or limit.
func (c call) index(p value, char, limit uint64) uint64 {
	if c.unit == 1 {
		return uint64(len(c.ReadUntil(p, byte(char), limit)))
	}
	var i uint64
	for i < limit && c.at(p, i) != char {
		i++
	}
	return i
}

func (c call) length(p value, limit uint64) uint64 { return c.index(p, 0, limit) }

func (c call) chars(p value) (chars []uint64) {
	for i := range c.length(p, unlimited) {
		chars = append(chars, c.at(p, i))
	}
	return chars
}

func strlen(c call)  { c.ReturnUint(c.length(c.Arg(0), unlimited)) }
func strnlen(c call) { c.ReturnUint(c.length(c.Arg(0), c.Uint(1))) }
func strcmp(c call)  { c.compareStrings(unlimited, sameCase) }
func strncmp(c call) { c.compareStrings(c.Uint(2), sameCase) }

func sameCase(char uint64) uint64 { return char }

func (c call) anyCase() func(uint64) uint64 {
	c.NeedLocale()
	return func(char uint64) uint64 { return uint64(cformat.ToLower(byte(char))) }
}

func (c call) compareStrings(limit uint64, normal func(uint64) uint64) {
	var a, b uint64
	for i := range limit {
		if a, b = normal(c.at(c.Arg(0), i)), normal(c.at(c.Arg(1), i)); a != b || a == 0 {
			break
		}
	}
	c.returnOrder(a, b)
}

func memcmp(c call) {
	p, q, n, word := c.Arg(0), c.Arg(1), c.Uint(2), c.pointerSize
	var a, b uint64
	for i := uint64(0); i < n && a == b; {
		// Whole words go first: that is faster, and equal pointers then need no address.
		if c.unit == 1 && i%word == 0 && n-i >= word {
			if v := c.Load(p.Add(i), word); v.Kind() <= memory.Pointer && v == c.Load(q.Add(i), word) {
				i += word
				continue
			}
		}
		a, b = c.at(p, i), c.at(q, i)
		i++
	}
	c.returnOrder(a, b)
}

// returnMatch returns the address of character i of the first argument, or null.
func returnMatch(c call, i uint64, found bool) {
	if found {
		c.Return(c.advance(c.Arg(0), i))
	} else {
		c.Return(value{})
	}
}

// scanFor returns the index of the first character that is in a set or, if not inside, outside it.
// The terminator always ends the search.
func (c call) scanFor(p value, set []uint64, inside bool) uint64 {
	for i := uint64(0); ; i++ {
		c.Charge(uint64(len(set)) / 16)
		if char := c.at(p, i); char == 0 || slices.Contains(set, char) == inside {
			return i
		}
	}
}

func charOrEnd(c call) value {
	return c.advance(c.Arg(0), c.scanFor(c.Arg(0), []uint64{c.char(1)}, true))
}

func strchr(c call) {
	if p := charOrEnd(c); c.at(p, 0) == c.char(1) {
		c.Return(p)
	} else {
		c.Return(value{})
	}
}

func strrchr(c call) { returnLast(c, c.length(c.Arg(0), unlimited)+1) }
func memchr(c call)  { returnFirst(c, c.Uint(2)) }

func returnFirst(c call, n uint64) {
	i := c.index(c.Arg(0), c.char(1), n)
	returnMatch(c, i, i < n)
}

func returnLast(c call, n uint64) {
	for n > 0 && c.at(c.Arg(0), n-1) != c.char(1) {
		n--
	}
	returnMatch(c, n-1, n > 0)
}

func strspn(c call)  { c.ReturnUint(c.scanFor(c.Arg(0), c.chars(c.Arg(1)), false)) }
func strcspn(c call) { c.ReturnUint(c.scanFor(c.Arg(0), c.chars(c.Arg(1)), true)) }

func strpbrk(c call) {
	i := c.scanFor(c.Arg(0), c.chars(c.Arg(1)), true)
	returnMatch(c, i, c.at(c.Arg(0), i) != 0)
}

func strstr(c call) { findString(c, sameCase) }

func strcasestr(c call) {
	if c.at(c.Arg(0), 0) == 0 {
		c.need(glibc, "whether anything is found in an empty string")
	}
	findString(c, c.anyCase())
}

func findString(c call, normal func(uint64) uint64) {
	needle := c.chars(c.Arg(1))
	for i, char := range needle {
		needle[i] = normal(char)
	}
	find(c, needle, func(i uint64) (uint64, bool) {
		char := c.at(c.Arg(0), i)
		return normal(char), char != 0
	})
}

func memmem(c call) {
	var needle []uint64
	for i := range c.Uint(3) {
		needle = append(needle, c.at(c.Arg(2), i))
	}
	if needle == nil {
		c.need(glibc|musl|wasi, "where an empty needle is found")
	}
	find(c, needle, func(i uint64) (uint64, bool) {
		if i == c.Uint(1) {
			return 0, false
		}
		return c.at(c.Arg(0), i), true
	})
}

// find is the Knuth–Morris–Pratt search, which reads each character of the haystack once.
func find(c call, needle []uint64, haystack func(i uint64) (char uint64, ok bool)) {
	fallback := make([]int, len(needle)+1)
	extend := func(matched int, char uint64) int {
		for matched > 0 && needle[matched] != char {
			matched = fallback[matched]
		}
		if needle[matched] == char {
			matched++
		}
		return matched
	}
	for i := 1; i < len(needle); i++ {
		fallback[i+1] = extend(fallback[i], needle[i])
	}
	matched, i := 0, uint64(0)
	for ; matched < len(needle); i++ {
		char, ok := haystack(i)
		if !ok {
			break
		}
		matched = extend(matched, char)
	}
	returnMatch(c, i-uint64(matched), matched == len(needle))
}

// nextToken is strtok with its position kept at saved.
func nextToken(c call, saved value) {
	p, separators := c.Arg(0), c.chars(c.Arg(1))
	if c.IsNull(p) {
		if p = c.LoadPointer(saved); c.IsNull(p) {
			c.need(unix&^glibc, "what follows the last token")
			c.Return(p)
			return
		}
	}
	token := p.Add(c.scanFor(p, separators, false))
	rest, more := cut(c, token, separators)
	if c.at(token, 0) == 0 {
		token = value{}
	}
	// At the end of the string glibc points to the terminator, and most others to nothing.
	if !more && c.flavor != glibc {
		c.need(unix, "what follows the last token")
		rest = value{}
	}
	c.StorePointer(saved, rest)
	c.Return(token)
}

// cut ends the string at p at its first separator, if it has one, and returns what follows.
func cut(c call, p value, separators []uint64) (rest value, found bool) {
	i := c.scanFor(p, separators, true)
	if c.at(p, i) == 0 {
		return p.Add(i), false
	}
	c.terminate(p, i)
	return p.Add(i + 1), true
}

func strsep(c call) {
	p := c.LoadPointer(c.Arg(0))
	if c.Return(p); !c.IsNull(p) {
		rest, found := cut(c, p, c.chars(c.Arg(1)))
		if !found {
			rest = value{}
		}
		c.StorePointer(c.Arg(0), rest)
	}
}
