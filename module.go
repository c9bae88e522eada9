package globalopt

import (
	"cmp"
	"context"
	"fmt"

	"github.com/llir/llvm/ir"

	"github.com/globalopt/globalopt/internal/llirdoor"
	"github.com/globalopt/globalopt/report"
)

// FoldModule folds a module in place. New initializers are ordinary llir constants, and the
// functions and globals that remain are the same objects as before. After an error the module is
// unchanged.
//
// Positions in the report and in errors are those of the module's text before the call.
func FoldModule(ctx context.Context, m *ir.Module, options Options) (*report.Report, error) {
	source, err := printed(m)
	if err != nil {
		return nil, err
	}
	folded, r, err := Fold(ctx, source, options)
	if err == nil && r.Changed {
		err = llirdoor.Graft(m, folded)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// printed returns m as text. llir reports an incomplete module, such as a block without a
// terminator, by panicking.
func printed(m *ir.Module) (source Source, err error) {
	source.Name = "module"
	defer func() {
		if r := recover(); r != nil {
			err = &InputError{Position: report.Position{File: source.Name}, Message: fmt.Sprint(r)}
		}
	}()
	source.Name = cmp.Or(m.SourceFilename, source.Name)
	// An empty module is valid, but an empty file is not.
	source.Text = append(llirdoor.Text(m), "; end\n"...)
	return source, nil
}
