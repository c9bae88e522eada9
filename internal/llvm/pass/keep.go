package pass

import (
	"bytes"
	"path"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/ir/symbol"
)

const keepAnnotation = "globalopt.keep"

// requested returns the functions and variables that the user set aside, by pattern or by annotation.
func requested(m *ir.Module, patterns []string) (map[*ir.Global]*engine.Refusal, error) {
	keep := map[*ir.Global]*engine.Refusal{}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return keep, err
		}
		for _, g := range m.Globals {
			if keeps(pattern, g) {
				keep[g] = engine.Refuse(engine.Requested, "@%s matches %q", g.Name, pattern)
			}
		}
	}
	annotated, err := annotatedWith(m, keepAnnotation)
	for _, g := range annotated {
		keep[g] = engine.Refuse(engine.Requested, "@%s is annotated %q", g.Name, keepAnnotation)
	}
	return keep, err
}

// Matches reports whether a pattern of [Options.Keep] sets aside anything in a module.
func Matches(pattern string, m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return keeps(pattern, g) })
}

func keeps(pattern string, g *ir.Global) bool {
	matches := func(name string) bool {
		ok, _ := path.Match(pattern, name) // a bad pattern matches nothing
		return ok
	}
	return g.Defined && !g.Constant && g.Linkage != ir.Appending && (matches(g.Name) || matches(symbol.Name(g.Name)))
}

func annotatedWith(m *ir.Module, text string) (annotated []*ir.Global, err error) {
	entries, err := startup.Rows(m.Lookup("llvm.global.annotations"))
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		fields, ok := entry.(*ir.Aggregate)
		if !ok || len(fields.Elems) < 2 {
			continue
		}
		subject, label := startup.Strip(fields.Elems[0]), startup.Strip(fields.Elems[1])
		if subject == nil || label == nil || label.Kind != ir.Variable || !label.Defined {
			continue
		}
		init, err := label.Init()
		if err != nil {
			return nil, err
		}
		if data, ok := init.(*ir.Data); ok && string(bytes.TrimRight(data.Bytes, "\x00")) == text {
			annotated = append(annotated, subject)
		}
	}
	return annotated, nil
}
