package libcxx

import (
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/libc"
)

// conversion models to_string and the sto family, which leave errno as it was.
func conversion(kind cxxstring.Kind, g *ir.Global, name string) *engine.Model {
	switch name {
	case "to_string":
		return engine.Known(engine.Uses{engine.Escapes, engine.Ignores}, func(c *engine.Call) {
			toString(c, kind, strings.ContainsAny(g.Name[len(g.Name)-1:], "jmy"))
		})
	case "stoi", "stol", "stoll", "stoul", "stoull":
		return engine.Known(engine.Uses{engine.ReadsDeep, engine.Writes, engine.Ignores}, func(c *engine.Call) {
			toInteger(c, name, c.CString(kind.Open(c, c.Arg(0)).Data))
		})
	case "stof", "stod", "stold":
		return engine.Known(engine.Uses{engine.ReadsDeep, engine.Writes}, func(c *engine.Call) {
			needFloatText(c)
			value, end := cxxstring.ParseFloat(c, c.CString(kind.Open(c, c.Arg(0)).Data), c.ResultType())
			reportEnd(c, name, end)
			c.Return(value...)
		})
	}
	return nil
}

// needFloatText refuses unless the C library, to which libc++ leaves floats, converts them as we do.
func needFloatText(c *engine.Call) {
	c.NeedLocale()
	if !libc.IsUnix(c.Machine.Module) && !c.Machine.Config.Process {
		c.Refuse(engine.ExternalCall, "@%s: the target's C library decides whether and how floats are converted", c.Func.Name)
	}
}

func toString(c *engine.Call, kind cxxstring.Kind, unsigned bool) {
	switch {
	case c.ArgType(1).Kind == ir.FloatKind:
		needFloatText(c)
		text := cxxstring.FormatFloat(c, 1, cformat.Directive{Verb: 'f', Precision: -1})
		kind.Construct(c, c.Arg(0), cxxstring.Text{}).Append(cxxstring.Bytes(text))
	case unsigned:
		kind.Construct(c, c.Arg(0), cxxstring.Bytes(strconv.AppendUint(nil, c.Uint(1), 10)))
	default:
		kind.Construct(c, c.Arg(0), cxxstring.Bytes(strconv.AppendInt(nil, c.Int(1), 10)))
	}
}

func toInteger(c *engine.Call, name string, text []byte) {
	c.NeedLocale()
	base := c.Int(2)
	if base < 0 || base == 1 || base > 36 {
		c.Refuse(engine.ExternalCall, "@%s in base %d", c.Func.Name, base)
	}
	n := cformat.ParseInt(text, int(base), false)
	if n.Binary || n.Dangling {
		c.Refuse(engine.ExternalCall, "@%s of a prefix on which libraries differ", c.Func.Name)
	}
	width, signedness := c.ResultType().Bits, fold.Signedness(!strings.HasPrefix(name, "stou"))
	read := width
	if name == "stoi" { // reads a long, and reports its end before narrowing it
		read = c.Machine.Layout.PointerBits(0)
	}
	_, fits := n.Value(read, signedness)
	if fits {
		reportEnd(c, name, n.End)
	}
	value, fits := n.Value(width, signedness)
	if !fits {
		cxxabi.Throw(c, "out_of_range", name+": out of range")
	}
	c.ReturnUint(value)
}

func reportEnd(c *engine.Call, name string, end int) {
	if end == 0 {
		cxxabi.Throw(c, "invalid_argument", name+": no conversion")
	}
	if !c.IsNull(c.Arg(1)) {
		c.StoreUint(c.Arg(1), c.PointerSize(), uint64(end))
	}
}
