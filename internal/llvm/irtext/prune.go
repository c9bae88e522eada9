package irtext

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// Prune deletes the local functions and data that only replaced or deleted definitions used.
// A variable that the edit sets stays, used or not.
func (e *Edit) Prune() {
	globals := e.file.Module.Globals
	orphan := e.orphans()
	if !slices.Contains(orphan, true) {
		return
	}
	var work []*ir.Global
	keep := func(g *ir.Global) {
		if e.file.has(g) && orphan[g.Index] {
			orphan[g.Index] = false
			work = append(work, g)
		}
	}
	asm := e.file.assemblyWords()
	for _, g := range slices.Concat(globals, e.added) {
		if e.file.has(g) && orphan[g.Index] {
			if asm[g.Name] || asm["_"+g.Name] {
				keep(g)
			}
		} else if !e.deleted.Get(g) {
			work = append(work, g)
		}
	}
	e.file.visit(e.file.loose, keep)
	for len(work) > 0 {
		g := work[len(work)-1]
		work = work[:len(work)-1]
		e.visitUses(g, keep)
		if key := e.file.Module.Lookup(g.Comdat); key != nil {
			keep(key)
		}
	}
	for i, g := range globals {
		if orphan[i] {
			e.Delete(g)
		}
	}
}

// orphans marks, by index, the removable globals that the replaced definitions lead to.
func (e *Edit) orphans() []bool {
	globals := e.file.Module.Globals
	orphan := make([]bool, len(globals))
	var work []*ir.Global
	for _, g := range globals {
		if e.deleted.Get(g) || e.inits.Get(g) != nil || e.functions.Get(g) != nil {
			work = append(work, g)
		}
	}
	for len(work) > 0 {
		g := work[len(work)-1]
		work = work[:len(work)-1]
		e.file.visitUses(g, func(used *ir.Global) {
			if !orphan[used.Index] && e.removable(used) {
				orphan[used.Index] = true
				work = append(work, used)
			}
		})
	}
	return orphan
}

// removable excludes numbered globals, because LLVM before 18 allows no gap in the numbers.
func (e *Edit) removable(g *ir.Global) bool {
	return g.Linkage.IsLocal() && !g.Unnamed && !e.deleted.Get(g) && e.inits.Get(g) == nil && e.functions.Get(g) == nil &&
		!e.constants.Get(g) && (g.Section == "" || g.Kind == ir.Function && isCodeSection(g.Section))
}

// isCodeSection reports whether a section is ordinary code, which runs only when it is called.
func isCodeSection(name string) bool {
	return strings.HasPrefix(name, ".text") || strings.HasPrefix(name, "__TEXT,__StaticInit")
}

func (f *File) visitUses(g *ir.Global, visit func(*ir.Global)) {
	f.visit(f.entities[g.Index].uses, visit)
}

func (f *File) visit(uses []use, visit func(*ir.Global)) {
	for _, u := range uses {
		visit(f.Module.Globals[u.global])
	}
}

// visitUses visits what g's definition names once the edit is made.
func (e *Edit) visitUses(g *ir.Global, visit func(*ir.Global)) {
	switch code := e.functions.Get(g); {
	case e.inits.Get(g) != nil:
		ir.VisitGlobals(e.inits.Get(g), visit)
	case code != nil:
		if e.file.has(g) {
			entity := e.file.entities[g.Index]
			e.file.visit(e.file.usesIn(ir.Span{Start: entity.Start, End: entity.value.Start}), visit)
		}
		ir.VisitGlobals(code.Personality, visit)
		for _, b := range code.Body.Blocks {
			for _, in := range b.Insts {
				for _, arg := range in.Args {
					ir.VisitGlobals(arg, visit)
				}
			}
		}
	case e.file.has(g):
		e.file.visitUses(g, visit)
	}
}

// assemblyWords returns the words of all module-level and inline assembly.
func (f *File) assemblyWords() map[string]bool {
	words := map[string]bool{}
	isSeparator := func(r rune) bool { return r == '-' || r == '$' || r < 128 && byteClass[r]&nameByte == 0 }
	add := func(code string) {
		for word := range strings.FieldsFuncSeq(code, isSeparator) {
			words[word] = true
		}
	}
	add(f.Module.Asm)
	for _, code := range f.inlineAsm {
		add(unescape(code))
	}
	return words
}
