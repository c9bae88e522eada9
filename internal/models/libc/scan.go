package libc

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/ctext"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

func scanFunctions() table {
	return scanners("sscanf", "r", func(c call) ctext.Input { return &stringInput{c: c, next: c.Arg(0)} })
}

// scanners returns a function of the scanf family, with and without a va_list, under each of the
// names that glibc's headers choose among.
func scanners(name, leading string, open func(call) ctext.Input) table {
	t, at := table{}, len(leading)
	for _, prefix := range []string{"", "__isoc99_", "__isoc23_"} {
		t[prefix+name] = function{leading + "r...", func(c call) { c.scan(open(c), c.Arg(at), c.argumentsFrom(at+1)) }}
		t[prefix+"v"+name] = function{leading + "re", func(c call) { c.scan(open(c), c.Arg(at), c.argumentList(at+1)) }}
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

func (c call) scan(in ctext.Input, format value, next arguments) {
	c.need(unix, "which conversions there are")
	c.NeedLocale()
	scan, err := ctext.Scanf(in, c.CString(format))
	if err != nil {
		c.Refuse(engine.Unsupported, "@%s: %v", c.Func.Name, err)
	}
	if scan.Disputed {
		c.need(0, "how this input is matched")
	}
	for _, field := range scan.Fields {
		c.storeField(next(ir.Ptr)[0], field)
	}
	c.ReturnInt(int64(scan.Result))
}

func (c call) storeField(p value, f ctext.Field) {
	switch {
	case f.Verb == 'c':
		c.Write(p, f.Text)
	case f.Verb == 's' || f.Verb == '[':
		c.Write(p, append(f.Text, 0))
	case f.Verb == 'n':
		c.StoreUint(p, c.integerSize(f.Length), uint64(f.Offset))
	case f.IsFloat():
		t := ir.Float
		switch f.Length {
		case ctext.Long:
			t = ir.Double
		case ctext.LongDouble:
			t = c.longDouble
		}
		c.StoreTyped(p, t, wordsOf(c.parseFloat(f.Text, t).Value))
	default:
		n, size := ctext.ParseInt(f.Text, f.Base(), false), c.integerSize(f.Length)
		sign := fold.Signedness(f.Verb == 'd' || f.Verb == 'i')
		if _, fits := n.Value(8*int(size), sign); !fits {
			c.need(glibc, "what a number out of range gives")
		}
		c.StoreUint(p, size, c.clamp(n, 8*int(max(size, c.longSize)), sign))
	}
}
