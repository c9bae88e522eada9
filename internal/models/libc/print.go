package libc

import (
	"math"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

func printFunctions() table {
	return merge(
		printers("sprintf", takes(writes), takes(ignores, ignores), func(c printCall, text []byte) { c.fortified(2).storeText(text) }),
		printers("snprintf", takes(writes, ignores), takes(ignores, ignores), func(c printCall, text []byte) {
			c.fortified(3).storeBounded(text, c.Uint(1))
		}),
		printers("asprintf", takes(escapes), takes(ignores), storeAllocated),
	)
}

// printers returns a function of the printf family in its four forms: with and without a va_list,
// and with and without the parameters that _FORTIFY_SOURCE puts before the format.
func printers(name string, leading, fortified signature, emit func(c printCall, text []byte)) table {
	t := table{}
	add := func(prefix, suffix string, params signature) {
		at := len(params.fixed)
		finish := func(plain call, args arguments) {
			c := printCall{plain, new([]span)}
			text := c.format(c.Arg(at), args)
			c.ReturnInt(int64(len(text)))
			emit(c, text)
		}
		t[prefix+name+suffix] = function{params.then(readsFormat).andMore(), func(c call) { finish(c, c.argumentsFrom(at+1)) }}
		t[prefix+"v"+name+suffix] = function{params.then(reads, escapes), func(c call) { finish(c, c.argumentList(at+1)) }}
	}
	add("", "", leading)
	add("__", "_chk", leading.then(fortified.fixed...))
	return t
}

// A printCall is a call to a function of the printf family.
type printCall struct {
	call
	sources *[]span // the strings that it reads, which its destination must not overlap
}

// fortified takes the destination's size from argument i if the function is a _chk form.
func (c printCall) fortified(i int) printCall {
	if c.Func.Name[0] == '_' {
		c.room = c.Uint(i)
	}
	return c
}

func (c printCall) storeBounded(text []byte, size uint64) {
	c.reserve(size)
	if size > math.MaxInt32 {
		c.need(glibc, "whether so large a size is an error")
	}
	if size > 0 {
		c.storeText(text[:min(uint64(len(text)), size-1)])
	}
}

func (c printCall) storeText(text []byte) {
	for _, source := range *c.sources {
		c.needApart(source, span{c.Arg(0), uint64(len(text)) + 1})
	}
	c.Write(c.Arg(0), text)
	c.terminate(c.Arg(0), uint64(len(text)))
}

func storeAllocated(c printCall, text []byte) {
	p := c.allocate(uint64(len(text)) + 1)
	c.Write(p, text)
	c.terminate(p, uint64(len(text)))
	c.StorePointer(c.Arg(0), p)
}

// maxFormatted bounds the text of one call, which is built outside the memory budget.
const maxFormatted = 1 << 24

// directiveEffort is the price of reading and carrying out one conversion of a format.
const directiveEffort = 60

// format returns what printf would print.
func (c printCall) format(format value, args arguments) (text []byte) {
	f, err := cformat.ParseFormat(c.source(format, unlimited))
	if err != nil {
		c.Refuse(engine.Unsupported, "@%s: %v", c.Func.Name, err)
	}
	if f.Numbered {
		c.need(unix, "whether arguments may be numbered")
	}
	c.Exert(uint64(len(f.Directives)) * directiveEffort)
	values := c.fetch(f, args)
	for _, d := range f.Directives {
		c.resolveField(&d, values)
		if text = append(text, d.Text...); d.Verb != 0 {
			text = c.convert(text, &d, values[d.Arg])
		}
		c.limitText(len(text))
	}
	c.Charge(uint64(len(text)))
	return text
}

// source reads at most limit characters of a string that is printed.
func (c printCall) source(p value, limit uint64) []byte {
	text := c.ReadUntil(p, 0, limit)
	*c.sources = append(*c.sources, span{p, min(uint64(len(text))+1, limit)})
	return text
}

func (c printCall) limitText(n int) {
	if n > maxFormatted || n>>(8*c.intSize-1) != 0 {
		c.Refuse(engine.Unsupported, "@%s formats more than %d bytes at once", c.Func.Name, min(maxFormatted, 1<<(8*c.intSize-1)-1))
	}
}

// fetch reads the arguments in their order, which need not be that of the conversions.
func (c printCall) fetch(f cformat.Format, next arguments) [][]value {
	types := make([]*ir.Type, f.Args)
	want := func(i int, t *ir.Type) {
		if i == cformat.NoArg {
			return
		}
		if types[i] != nil && !types[i].Equal(t) {
			c.undefined("the format gives an argument two types")
		}
		types[i] = t
	}
	for _, d := range f.Directives {
		want(d.WidthArg, c.promoted(cformat.Default))
		want(d.PrecisionArg, c.promoted(cformat.Default))
		want(d.Arg, c.typeOf(&d))
	}
	values := make([][]value, f.Args)
	for i, t := range types {
		if t == nil {
			c.undefined("the format skips an argument")
		}
		values[i] = next(t)
	}
	return values
}

// promoted returns the type in which an integer is passed.
func (c printCall) promoted(length cformat.Length) *ir.Type {
	switch max(c.integerSize(length), c.intSize) {
	case 8:
		return ir.I64
	case 4:
		return ir.I32
	}
	return ir.I16
}

func (c printCall) typeOf(d *cformat.Directive) *ir.Type {
	switch {
	case d.IsFloat() && d.Length == cformat.LongDouble:
		c.formatOf(c.longDouble)
		return c.longDouble
	case d.IsFloat():
		return ir.Double
	case d.IsInteger():
		return c.promoted(d.Length)
	case d.Verb == 'c':
		return c.promoted(cformat.Default)
	}
	return ir.Ptr
}

// resolveField fills in a width or a precision that an argument gives.
func (c printCall) resolveField(d *cformat.Directive, values [][]value) {
	count := func(i int) int {
		c.need(hosted, "whether * is supported")
		return int(max(int32(c.Plain(values[i][0])), -math.MaxInt32))
	}
	if d.WidthArg != cformat.NoArg {
		width := count(d.WidthArg)
		d.Width, d.Left = max(width, -width), d.Left || width < 0
	}
	if d.PrecisionArg != cformat.NoArg {
		d.Precision = count(d.PrecisionArg)
	}
	if c.limitText(d.Width); d.Verb != 's' {
		c.limitText(max(d.Precision, 0))
	}
}

func (c printCall) convert(text []byte, d *cformat.Directive, words []value) []byte {
	if d.Grouped {
		c.need(unix, "whether digits can be grouped")
		c.NeedLocale()
	}
	if d.Length != cformat.Default && d.Length != cformat.Long {
		c.need(hosted, "which length modifiers there are")
	}
	switch {
	case d.IsInteger():
		return d.AppendInt(text, c.Plain(words[0]), 8*int(c.integerSize(d.Length)))
	case d.IsFloat():
		return d.AppendFloat(text, c.printable(d, words))
	case d.Verb == 'p':
		c.need(glibc, "how a pointer is spelled")
		return d.AppendInt(text, c.Plain(words[0]), 8*int(c.pointerSize))
	case d.Verb == 'n':
		c.need(0, "whether %n is allowed")
		c.StoreUint(words[0], c.integerSize(d.Length), uint64(len(text)))
		return text
	}
	if d.Zero {
		c.need(glibc, "what the flag 0 does to text")
	}
	return d.AppendText(text, c.textOf(d, words[0]))
}

func (c printCall) printable(d *cformat.Directive, words []value) fold.Float {
	c.need(unix, "whether and how floats are printed")
	c.NeedLocale()
	c.NeedRounding()
	c.NeedUnreadFlags()
	c.Charge(wideFloatSteps)
	bits := make([]uint64, len(words))
	for i, w := range words {
		bits[i] = c.Plain(w)
	}
	x := c.formatOf(c.typeOf(d)).FromWords(bits...)
	c.Exert(d.Effort(x))
	switch {
	case !x.Canonical():
		c.need(0, "how an invalid long double is spelled")
	case c.Machine.Target.MayFlush(x):
		c.need(0, "whether flush-to-zero affects a subnormal")
	case d.Alternate && cformat.ToLower(d.Verb) == 'g':
		c.need(0, "how many zeros %#g keeps") // some versions of glibc drop them when rounding carries
	case cformat.ToLower(d.Verb) == 'a' || !x.Is(fold.Finite):
		c.need(glibc, "how %a, an infinity or a NaN is spelled")
	}
	return x
}

func (c printCall) textOf(d *cformat.Directive, arg value) []byte {
	limit := uint64(unlimited)
	if d.Precision >= 0 {
		limit = uint64(d.Precision)
	}
	switch {
	case d.Verb == 'c' && d.Length == cformat.Long:
		return []byte{c.narrow(c.Plain(arg))}
	case d.Verb == 'c':
		return []byte{byte(c.Plain(arg))}
	case c.IsNull(arg):
		const null = "(null)"
		if c.need(glibc, "what a null string prints"); limit < uint64(len(null)) {
			return nil
		}
		return []byte(null)
	case d.Length == cformat.Default:
		return c.source(arg, limit)
	}
	var text []byte
	wide(func(w call) {
		for i := range w.length(arg, limit) {
			text = append(text, c.narrow(w.at(arg, i)))
		}
	})(c.call)
	return text
}

// narrow converts a wide character, which the "C" locale can do only within ASCII.
func (c printCall) narrow(char uint64) byte {
	c.need(unix, "how wide characters are printed")
	c.NeedLocale()
	if char == 0 || char > 0x7f {
		c.Refuse(engine.Locale, "@%s prints the wide character %#x", c.Func.Name, char)
	}
	return byte(char)
}
