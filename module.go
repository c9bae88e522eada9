package globalopt

import (
	"context"

	"github.com/llir/llvm/ir"

	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
	"github.com/globalopt/globalopt/report"
)

// FoldModule folds a module in place. New initializers are ordinary llir constants, and the
// functions and globals that remain are the same objects as before. After an error the module is
// unchanged. Either way nothing in it is left numbered that was not, so the caller can go on
// building it.
//
// Positions in the report and in errors are those of the module's text before the call.
func FoldModule(ctx context.Context, m *ir.Module, options Options) (*report.Report, error) {
	name, text, err := llirmodule.Print(m)
	if err != nil {
		return nil, err
	}
	folded, r, err := Fold(ctx, Source{Name: name, Text: text}, options)
	if err == nil && r.Changed {
		err = llirmodule.Graft(m, folded)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}
