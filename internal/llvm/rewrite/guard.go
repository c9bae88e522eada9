package rewrite

import "github.com/globalopt/globalopt/internal/models/cxxabi"

// guardArrays makes each delete[] of the module pass over the blocks of an arena.
func (r *rewriter) guardArrays(a arena) {
	w := r.hookWriter(r.arenaBounds(a))
	for _, g := range r.module.Globals {
		if cxxabi.IsArrayDelete(g.Name) {
			h, guard := hook{name: g.Name, typ: g.Content, static: returnVoid}, r.edit.UniqueName(prefix+g.Name)
			w.define("internal ", guard, h, w.forward(h, "@"+g.Name))
			w.redirect(h, guard)
		}
	}
}
