package shape

import (
	"iter"

	"github.com/globalopt/globalopt/internal/ir"
)

// A GEPStep adds Offset, and Scale times an operand.
type GEPStep struct {
	Operand       int
	Offset, Scale uint64
}

// GEPSteps yields a step for each index of a getelementptr.
func (tab *Table) GEPSteps(in *ir.Inst) iter.Seq[GEPStep] {
	return func(yield func(GEPStep) bool) {
		t := in.Elem
		for i := 1; i < len(in.Args); i++ {
			step := GEPStep{Operand: i}
			if i > 1 && t.Kind == ir.StructKind {
				field := fieldIndex(in.Args[i])
				step.Offset, t = tab.layout.Offset(t, field), t.Fields[field]
			} else {
				if i > 1 {
					t = t.Elem
				}
				step.Scale = tab.layout.Size(t)
			}
			if !yield(step) {
				return
			}
		}
	}
}

func fieldIndex(index ir.Value) int {
	switch index := index.(type) {
	case *ir.Scalar:
		return int(index.Words[0])
	case *ir.Aggregate:
		return fieldIndex(index.Elems[0])
	}
	return 0
}
