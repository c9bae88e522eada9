package explain

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/report"
)

// Changes lists the variables whose definitions differ between a file and its folded text.
// It reads the text back, so it shows what was written and not what was meant.
func Changes(before *irtext.File, p *plan.Plan, folded []byte) ([]report.Change, error) {
	after, err := irtext.Parse("folded module", folded)
	if err != nil {
		return nil, err
	}
	planned := map[*ir.Global]bool{}
	for _, datum := range p.Data {
		planned[datum.Global] = true
	}
	var changes []report.Change
	for _, g := range after.Module.Globals {
		old := before.Module.Lookup(g.Name)
		if g.Kind != ir.Variable || !g.Defined || old != nil && !planned[old] {
			continue
		}
		change := report.Change{Name: irtext.GlobalName(g)}
		if name := symbol.Name(g.Name); name != g.Name {
			change.Name += " (" + name + ")"
		}
		if change.Before, err = definition(old); err != nil {
			return nil, err
		}
		if change.After, err = definition(g); err != nil {
			return nil, err
		}
		if change.Before != change.After {
			changes = append(changes, change)
		}
	}
	return changes, nil
}

// definition spells a variable's initializer, and says if it is constant.
func definition(g *ir.Global) (string, error) {
	if g == nil || !g.Defined {
		return "", nil
	}
	init, err := g.Init()
	if err != nil {
		return "", err
	}
	text := irtext.FormatConstant(g.Module, init)
	if g.Constant {
		text = "constant " + text
	}
	return text, nil
}
