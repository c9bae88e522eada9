package evaluator

import (
	"encoding/hex"
	"errors"
	"math/big"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

// Text is an argument in LLVM's syntax, with or without its type: "30", "i32 30", "@table",
// "{ i8 1, i8 2 }". A float may be any decimal number, and a pointer may be a string, such as
// `"text"`, which is given a terminating zero.
type Text string

func (t Text) String() string { return string(t) }

func (b bridge) parse(t *ir.Type, x Text) ir.Value {
	f, ok := b.Machine.Module.Loader.(*irtext.File)
	if !ok {
		b.reject("Text is only for a Program; give an llir constant")
	}
	text := strings.TrimSpace(string(x))
	c, err := b.parseUntyped(f, t, strings.TrimSpace(strings.TrimPrefix(text, t.String()+" ")))
	if bad, ok := errors.AsType[*ir.Error](err); ok {
		b.reject("%q is not a constant of type %s: %s", text, t, bad.Message)
	}
	return c
}

func (b bridge) parseUntyped(f *irtext.File, t *ir.Type, text string) (ir.Value, error) {
	if quoted := strings.TrimPrefix(text, "c"); t.Kind == ir.PointerKind && strings.HasPrefix(quoted, `"`) {
		data, err := unquote(f, quoted)
		return b.bytes(t, data), err
	}
	if format, ok := arith.FormatOf(t); ok {
		if bits, ok := floatBits(format, text); ok {
			return scalar(t, bits), nil
		}
	}
	if n, ok := new(big.Int).SetString(text, 10); ok && t.Kind == ir.IntKind && !fits(n, t.Bits) {
		return nil, &ir.Error{Message: "it is out of range"}
	}
	return irtext.ParseConstant(f, t, text)
}

// floatBits reads the spellings of a float that LLVM rejects: any decimal number, such as "2" or
// "0.1", and the encoding that [fold.Float.String] gives.
func floatBits(format fold.Format, text string) (bits fold.Int, ok bool) {
	if !strings.Contains(text, "0x") {
		x := cformat.ParseFloat([]byte(text), format)
		return x.Value.Bits(), x.End > 0 && x.End == len(text)
	}
	encoding, err := hex.DecodeString(strings.TrimPrefix(text, "0x"))
	if err != nil || 8*len(encoding) != format.Width() {
		return bits, false
	}
	return fold.IntFromBig(format.Width(), new(big.Int).SetBytes(encoding)), true
}

func unquote(f *irtext.File, quoted string) ([]byte, error) {
	// An escape is a backslash and either another or two digits.
	pairs := strings.Count(quoted, `\\`)
	size := len(quoted) - len(`""`) - pairs - 2*(strings.Count(quoted, `\`)-2*pairs)
	c, err := irtext.ParseConstant(f, ir.ArrayOf(uint64(max(size, 0)), ir.I8), "c"+quoted)
	if data, ok := c.(*ir.Data); ok {
		return data.Bytes, nil
	}
	return nil, err
}
