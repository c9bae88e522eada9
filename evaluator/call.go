package evaluator

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/memory"
)

// Text is an argument in LLVM's syntax, with or without its type: "30", "i32 30", "@table",
// "{ i8 1, i8 2 }". A float may be any decimal number, and a pointer may be a string, such as
// `"text"`, which is given a terminating zero.
type Text string

func (t Text) String() string { return string(t) }

// A Result is the outcome of [Program.Call].
type Result struct {
	// Value is what the function returned.
	Value Constant
	// Changed lists the module's variables whose contents differ from their initializers, in the
	// module's order. The heap blocks and string arguments that they or Value lead to follow, under
	// made-up names.
	Changed []Variable
	// Steps counts the instructions evaluated. One on a wide value or on many bytes counts as several.
	Steps uint64
}

// A Variable is a global and its contents.
type Variable struct {
	Name  string // without the @
	Value Constant
}

// Call evaluates the function of a name, without its @, on the module's initializers.
// Constructors do not run. Each argument is [Text], an llir constant, a [Constant],
// a [fold.Int] or a [fold.Float].
//
// The function has no outside world: it fails where it would print, or where its result would
// depend on an address. The error is an [*Error], an [*InputError] or the context's.
func (p *Program) Call(ctx context.Context, name string, o Options, args ...fmt.Stringer) (result *Result, err error) {
	err = p.with(func(f *irtext.File) error {
		fn, err := p.function(f.Module, name)
		if err != nil {
			return err
		}
		m := engine.NewMachine(f.Module, engine.Config{
			Models:       models.ForFolding(f.Module, models.Options{RoundedMath: o.RoundedMath}),
			WholeProgram: true, MaxMemory: o.MaxMemory, Trace: o.Trace,
			NoMachineCode: o.NoMachineCode,
		})
		m.SetBudget(cmp.Or(o.MaxSteps, engine.DefaultMaxSteps))
		words, err := p.arguments(f, m, fn, args)
		if err != nil {
			return err
		}
		m.Memory.Begin()
		if words, err = m.Call(ctx, fn, words...); err != nil {
			return err
		}
		result, err = describe(m, fn.Content.Elem, words)
		return err
	})
	return result, err
}

func (p *Program) arguments(f *irtext.File, m *engine.Machine, fn *ir.Global, args []fmt.Stringer) (words []engine.Value, _ error) {
	params := fn.Content.Fields
	if len(args) != len(params) {
		return nil, p.badInput("@%s has the type %s, and the number of arguments is %d", fn.Name, fn.Content, len(args))
	}
	for i, t := range params {
		text := strings.TrimSpace(args[i].String())
		arg, err := argument(f, m, t, strings.TrimSpace(strings.TrimPrefix(text, t.String()+" ")))
		if bad, ok := errors.AsType[*ir.Error](err); ok {
			return nil, p.badInput("argument %d of @%s, %q, is not a constant of type %s: %s", i+1, fn.Name, text, t, bad.Message)
		} else if err != nil {
			return nil, err
		}
		words = append(words, arg...)
	}
	return words, nil
}

func argument(f *irtext.File, m *engine.Machine, t *ir.Type, text string) ([]engine.Value, error) {
	if t.Kind == ir.PointerKind && strings.HasPrefix(strings.TrimPrefix(text, "c"), `"`) {
		return stringArgument(f, m, strings.TrimPrefix(text, "c"))
	}
	if format, ok := arith.FormatOf(t); ok {
		if bits, ok := floatBits(format, text); ok {
			c := &ir.Scalar{Typ: t, Words: make([]uint64, m.WordCount(t))}
			bits.PutWords(c.Words)
			return m.Constant(nil, c)
		}
	}
	if n, ok := new(big.Int).SetString(text, 10); ok && t.Kind == ir.IntKind &&
		(n.BitLen() > t.Bits || n.Cmp(fold.MinInt(t.Bits, fold.Signed).Big(fold.Signed)) < 0) {
		return nil, &ir.Error{Message: "it is out of range"}
	}
	c, err := irtext.ParseConstant(f, t, text)
	if err != nil {
		return nil, err
	}
	return m.Constant(nil, c)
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

// stringArgument returns a pointer to a new, writable string.
func stringArgument(f *irtext.File, m *engine.Machine, quoted string) ([]engine.Value, error) {
	// An escape is a backslash and either another or two digits.
	pairs := strings.Count(quoted, `\\`)
	size := len(quoted) - len(`""`) - pairs - 2*(strings.Count(quoted, `\`)-2*pairs)
	c, err := irtext.ParseConstant(f, ir.ArrayOf(uint64(max(size, 0)), ir.I8), "c"+quoted)
	if err != nil {
		return nil, err
	}
	o, err := m.Memory.Allocate(memory.Heap, uint64(size)+1, 1, nil)
	if err == nil {
		err = m.Memory.Fill(o.Pointer(), 0, o.Size())
	}
	if data, ok := c.(*ir.Data); ok && err == nil {
		err = m.Memory.Write(o.Pointer(), data.Bytes)
	}
	if err != nil {
		return nil, engine.Refuse(engine.MemoryLimit, "%v", err)
	}
	return []engine.Value{o.Pointer()}, nil
}
