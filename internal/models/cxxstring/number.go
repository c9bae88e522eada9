package cxxstring

import (
	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/memory"
)

func formatOf(c *engine.Call, t *ir.Type) fold.Format {
	format, ok := arith.FormatOf(t)
	if !ok {
		c.Refuse(engine.Unsupported, "@%s on the type %s", c.Func.Name, t)
	}
	c.NeedRounding()
	c.NeedUnreadFlags()
	return format
}

// FormatFloat returns what printf writes for argument i in the "C" locale.
func FormatFloat(c *engine.Call, i int, d cformat.Directive) []byte {
	var words []uint64
	for _, word := range c.Words(i) {
		words = append(words, c.Plain(word))
	}
	x := formatOf(c, c.ArgType(i)).FromWords(words...)
	if !x.Is(fold.Finite) || !x.Canonical() || c.Machine.Target.MayFlush(x) {
		c.Refuse(engine.ExternalCall, "@%s of %s, which libraries spell differently", c.Func.Name, x)
	}
	c.Exert(d.Effort(x))
	return d.AppendFloat(nil, x)
}

// ParseFloat returns what strtod reads in the "C" locale, as the words of a type, and where it ends.
func ParseFloat(c *engine.Call, text []byte, t *ir.Type) (words []engine.Value, end int) {
	f := cformat.ParseFloat(text, formatOf(c, t))
	c.Exert(f.Effort)
	if f.End == 0 {
		return nil, 0
	}
	if f.OutOfRange() || f.Value.Is(fold.NaN|fold.Subnormal) {
		c.Refuse(engine.ExternalCall, "@%s of a number that is out of range or is a NaN", c.Func.Name)
	}
	bits := make([]uint64, c.Machine.WordCount(t))
	f.Value.Bits().PutWords(bits)
	for _, word := range bits {
		words = append(words, memory.Bits(word))
	}
	return words, f.End
}
