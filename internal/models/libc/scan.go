package libc

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

func scanFunctions() table {
	return scanners("sscanf", takes(reads), func(c call) cformat.Input { return &stringInput{c: c, next: c.Arg(0)} })
}

// scanners returns a function of the scanf family, with and without a va_list, under each of the
// names that glibc's headers choose among.
func scanners(name string, leading signature, open func(call) cformat.Input) table {
	t, at := table{}, len(leading.fixed)
	for _, prefix := range []string{"", "__isoc99_", "__isoc23_"} {
		t[prefix+name] = function{leading.then(reads).andMore(), func(c call) {
			scanCall{c}.scan(open(c), c.Arg(at), c.argumentsFrom(at+1))
		}}
		t[prefix+"v"+name] = function{leading.then(reads, escapes), func(c call) {
			scanCall{c}.scan(open(c), c.Arg(at), c.argumentList(at+1))
		}}
	}
	return t
}

type stringInput struct {
	c    call
	next value
}

func (in *stringInput) Peek() (byte, bool) {
	b := byte(in.c.LoadUint(in.next, 1))
	return b, b != 0
}

func (in *stringInput) Skip() { in.next = in.next.Add(1) }

// A scanCall is a call to a function of the scanf family.
type scanCall struct{ call }

func (c scanCall) scan(in cformat.Input, format value, next arguments) {
	c.need(unix, "which conversions there are")
	c.NeedLocale()
	text := c.CString(format)
	c.Exert(uint64(len(text)) * directiveEffort / 2) // the shortest conversion takes two bytes
	scan, err := cformat.Scanf(in, text)
	if err != nil {
		c.Refuse(engine.Unsupported, "@%s: %v", c.Func.Name, err)
	}
	if scan.Disputed {
		c.need(0, "how this input is matched")
	}
	for _, field := range scan.Fields {
		store := c.convertField(field)
		if !field.Discarded {
			store(next(ir.Ptr)[0])
		}
	}
	if scan.BadNumber && c.flavor == musl {
		c.SetErrno(invalid)
	}
	c.ReturnInt(int64(scan.Result))
}

// convertField returns what stores a field's value.
func (c scanCall) convertField(f cformat.Field) func(p value) {
	switch {
	case f.IsInteger():
		n := c.scannedInteger(f)
		return func(p value) { c.StoreUint(p, c.integerSize(f.Length), n) }
	case f.IsFloat():
		t, x := c.scannedFloat(f)
		return func(p value) { c.StoreTyped(p, t, wordsOf(x)) }
	case f.Verb == 'n':
		return func(p value) { c.StoreUint(p, c.integerSize(f.Length), uint64(f.Offset)) }
	case f.Verb == 'c':
		return func(p value) { c.Write(p, f.Text) }
	}
	return func(p value) { c.Write(p, append(f.Text, 0)) }
}

// errnoAfterScan is open because glibc takes ERANGE back if it goes on to read past the end.
const errnoAfterScan = "whether a number out of range leaves errno set"

func (c scanCall) scannedInteger(f cformat.Field) uint64 {
	n, size := cformat.ParseInt(f.Text, f.Base(), false), c.integerSize(f.Length)
	sign, read := fold.Signedness(f.Verb == 'd' || f.Verb == 'i'), 8*int(max(size, c.longSize))
	if _, fits := n.Value(read, sign); !fits {
		c.need(0, errnoAfterScan)
	}
	if _, fits := n.Value(8*int(size), sign); !fits && !f.Discarded {
		c.need(glibc, "what a number out of range gives")
	}
	return c.clamp(n, read, sign)
}

func (c scanCall) scannedFloat(f cformat.Field) (*ir.Type, fold.Float) {
	t := ir.Float
	switch f.Length {
	case cformat.Long:
		t = ir.Double
	case cformat.LongDouble:
		t = c.longDouble
	}
	x := c.parseFloat(f.Text, t)
	if x.OutOfRange() {
		c.need(0, errnoAfterScan)
	}
	return t, x.Value
}
