package engine

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// trace is the [Observer] that prints each instruction, with its block when that changes, and with its value.
func (m *Machine) trace(execute func() error) error {
	f := m.Top()
	in, depth := f.Inst(), len(m.Calls)
	indent := strings.Repeat("  ", min(depth-1, 32))
	var line strings.Builder
	if in.Block != m.traced {
		fmt.Fprintf(&line, "%s@%s %%%s:\n", indent, f.Func().Name, in.Block.Name)
	}
	if m.traced = in.Block; in.Op.IsTerminator() {
		m.traced = nil
	}
	text := in.Op.String()
	if in.Source != nil {
		text = strings.Join(strings.Fields(in.Source.Text), " ")
	}
	line.WriteString(indent + "  " + text)
	var shown []Value
	t := in.Typ
	if in.Op == ir.OpRet && len(in.Args) > 0 {
		shown, t = f.Operand(in, 0), in.Args[0].Type()
	} else if !f.IsVariable(in) {
		shown = f.Result(in)
	}
	err := execute()
	switch {
	case errors.Is(err, ErrBreak):
		line.WriteString("  ; stops: left for run time")
	case err != nil && !errors.Is(err, ErrWatched): // a watched return still happens
		fmt.Fprintf(&line, "  ; stops: %v", err)
	case len(shown) > 0 && len(m.Calls) <= depth:
		line.WriteString("  ; = " + m.format(t, shown))
	}
	if _, writeErr := fmt.Fprintln(m.Config.Trace, line.String()); writeErr != nil {
		return writeErr
	}
	return err
}

func (m *storage) format(t *ir.Type, words []Value) string {
	var parts []string
	for i, w := range m.Shape(t).Words {
		parts = append(parts, m.formatWord(w, words[i]))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func (m *storage) formatWord(w shape.Word, v Value) string {
	switch {
	case v.Kind() == memory.Pointer && v.Bits == 0:
		return m.describe(v)
	case v.Kind() == memory.Pointer:
		return fmt.Sprintf("%s%+d", m.describe(v), SignExtend(v.Bits, w.Bits))
	case v.Tag != 0:
		return [...]string{
			memory.Undefined: "undef", memory.Poison: "poison", memory.Runtime: "(run time)",
			memory.Derived: "(depends on an address)", memory.Mixed: "(parts of several values)",
		}[v.Kind()]
	case w.Scalar.Equal(ir.Double):
		return strconv.FormatFloat(math.Float64frombits(v.Bits), 'g', -1, 64)
	case w.Scalar.Equal(ir.Float):
		return strconv.FormatFloat(float64(single(&v)), 'g', -1, 32)
	case w.Scalar.Kind == ir.IntKind && w.Scalar.Bits == 1:
		return strconv.FormatBool(v.Bits != 0)
	case w.Scalar.Kind == ir.IntKind && w.Scalar.Bits <= 64:
		return strconv.FormatInt(SignExtend(v.Bits, w.Bits), 10)
	}
	return fmt.Sprintf("%#x", v.Bits)
}
