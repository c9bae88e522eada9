package libstdcxx

import (
	"bytes"
	"strconv"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
)

// throwFormatted is __throw_out_of_range_fmt, whose format knows only %s and %zu.
func throwFormatted(c *engine.Call) {
	format := c.CString(c.Arg(0))
	var text []byte
	for arg := 1; ; arg++ {
		plain, rest, found := bytes.Cut(format, []byte("%"))
		text = append(text, plain...)
		switch {
		case !found:
			cxxabi.Throw(c, "out_of_range", string(text))
		case bytes.HasPrefix(rest, []byte("s")):
			text, format = append(text, c.CString(c.Arg(arg))...), rest[1:]
		case bytes.HasPrefix(rest, []byte("zu")):
			text, format = strconv.AppendUint(text, c.Uint(arg), 10), rest[2:]
		default:
			c.Refuse(engine.Unsupported, "@%s is given an unknown conversion", c.Func.Name)
		}
	}
}
