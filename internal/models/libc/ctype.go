package libc

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

// A class is a set of kinds of character, with glibc's numbering on a big-endian target.
type class uint16

const (
	upper class = 1 << iota
	lower
	alpha
	digit
	xdigit
	space
	printable
	graph
	blank
	control
	punct
	alnum
)

func ctypeFunctions() table {
	t := table{
		"isascii": {takes(ignores), func(c call) { c.ReturnBool(c.Uint(0) < 0x80) }},
		"toascii": {takes(ignores), func(c call) { c.ReturnUint(c.Uint(0) & 0x7f) }},
		"tolower": {takes(ignores), func(c call) { c.ReturnInt(toLower(classifiable(c))) }},
		"toupper": {takes(ignores), func(c call) { c.ReturnInt(toUpper(classifiable(c))) }},

		"__ctype_b_loc":       {takes(), ctypeTable(2, func(c call, char int64) int64 { return c.mask(classesOf(char)) })},
		"__ctype_tolower_loc": {takes(), ctypeTable(4, func(_ call, char int64) int64 { return toLower(char) })},
		"__ctype_toupper_loc": {takes(), ctypeTable(4, func(_ call, char int64) int64 { return toUpper(char) })},
		"localeconv":          {takes(), localeconv},
	}
	for name, wanted := range map[string]class{
		"isupper": upper, "islower": lower, "isalpha": alpha, "isdigit": digit, "isxdigit": xdigit, "isspace": space,
		"isprint": printable, "isgraph": graph, "isblank": blank, "iscntrl": control, "ispunct": punct, "isalnum": alnum,
	} {
		t[name] = function{takes(ignores), func(c call) { c.returnClass(classesOf(classifiable(c)) & wanted) }}
	}
	return t
}

func classesOf(char int64) (set class) {
	within := func(low, high int64) bool { return low <= char && char <= high }
	switch {
	case within('0', '9'):
		set = digit | xdigit | alnum | graph | printable
	case within('A', 'Z'):
		set = upper | alpha | alnum | graph | printable
	case within('a', 'z'):
		set = lower | alpha | alnum | graph | printable
	case within('!', '~'):
		set = punct | graph | printable
	case char == ' ':
		set = printable
	case within(0, 0x7f):
		set = control
	}
	if within('A', 'F') || within('a', 'f') {
		set |= xdigit
	}
	if within(0, ' ') && cformat.IsSpace(byte(char)) {
		set |= space
	}
	if char == ' ' || char == '\t' {
		set |= blank
	}
	return set
}

// classifiable returns the argument of a ctype function.
func classifiable(c call) int64 {
	c.NeedLocale()
	char := c.Int(0)
	switch {
	case char < -128 || char > 255:
		c.undefined("the argument is not a character")
	case char < -1:
		c.need(glibc, "what a negative char gives")
	case char > 0x7f:
		c.need(glibc|musl|wasi, "what lies past ASCII")
	}
	return char
}

// mask returns a set as glibc's table holds it: the bytes are in one order on every target.
func (c call) mask(set class) int64 {
	if c.Machine.Layout.BigEndian {
		return int64(set)
	}
	return int64(bits.ReverseBytes16(uint16(set)))
}

func (c call) returnClass(set class) {
	if c.flavor == glibc {
		c.ReturnInt(c.mask(set))
		return
	}
	if set != 0 {
		c.need(unix, "which number stands for true")
	}
	c.ReturnBool(set != 0)
}

// unsignedChar maps a negative char to its unsigned value, as glibc's tables do, and leaves EOF.
func unsignedChar(char int64) int64 {
	if char < -1 {
		return char + 256
	}
	return char
}

func toLower(char int64) int64 {
	if classesOf(char)&upper != 0 {
		return char + 'a' - 'A'
	}
	return unsignedChar(char)
}

func toUpper(char int64) int64 {
	if classesOf(char)&lower != 0 {
		return char + 'A' - 'a'
	}
	return unsignedChar(char)
}

// localeData returns an object of the library's that holds only while the locale is "C". Its layout is that of the known flavors.
func (c call) localeData(known flavor, name string, size, align uint64, fill func(c call, p value)) value {
	c.NeedLocale()
	c.need(known, "the layout of its tables")
	return c.private(engine.LocalePrefix+name, size, align, fill)
}

func (c call) private(key string, size, align uint64, fill func(c call, p value)) value {
	return c.Private(key, size, align, func(inner *engine.Call, p value) {
		c.Call = inner
		fill(c, p)
	})
}

// privateString returns the address of a string that the library owns.
func (c call) privateString(text string) value {
	return c.private("string."+text, uint64(len(text))+1, 1, func(c call, p value) { c.Write(p, []byte(text)) })
}

// ctypeTable models a function that returns the address of a pointer into a table with an entry
// for each char, signed or not.
func ctypeTable(size uint64, entry func(c call, char int64) int64) func(call) {
	const negatives, entries = 128, 384
	return func(c call) {
		name := c.Func.Name
		c.Return(c.localeData(glibc, name, c.pointerSize, c.pointerSize, func(c call, slot value) {
			table := c.private(name, entries*size, size, func(c call, p value) {
				for i := range uint64(entries) {
					c.StoreUint(p.Add(i*size), size, uint64(entry(c, int64(i)-negatives)))
				}
			})
			c.StorePointer(slot, table.Add(negatives*size))
		}))
	}
}

// localeconv returns ten strings, all empty but the decimal point, and fourteen times CHAR_MAX.
func localeconv(c call) {
	const strings, chars = 10, 14
	c.Return(c.localeData(glibc|musl|wasi, "lconv", strings*c.pointerSize+chars, c.pointerSize, func(c call, p value) {
		c.StorePointer(p, c.privateString("."))
		for i := uint64(1); i < strings; i++ {
			c.StorePointer(p.Add(i*c.pointerSize), c.privateString(""))
		}
		charMax := byte(0xff)
		if c.hasSignedChar() {
			charMax = 0x7f
		}
		c.Fill(p.Add(strings*c.pointerSize), charMax, chars)
	}))
}
