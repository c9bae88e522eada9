package summary

import (
	"slices"
	"strings"
	"unicode"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models"
)

// IsVisible reports whether code outside the module can find g.
func (a *Analysis) IsVisible(g *ir.Global) bool {
	switch {
	case !g.Defined || models.IsMain(a.module, g) || slices.Contains(a.entries, g) || isStartupTable(g):
		return false
	case g.Linkage == ir.Appending || g.Section == "llvm.metadata":
		return false
	case IsInNamedSection(g):
		return true // through the symbols that the linker gives a section's bounds
	case g.Linkage.IsLocal():
		return false
	}
	return !a.m.Config.WholeProgram || a.isSystemHook(g)
}

// isSystemHook reports whether a system library may use g: it stands in for one of the library's
// functions, or has a name that C reserves, such as _write or __io_putchar.
func (a *Analysis) isSystemHook(g *ir.Global) bool {
	isOwn := slices.ContainsFunc([]string{"_Z", "_R", "_start", "_initialize", "__main_"},
		func(prefix string) bool { return strings.HasPrefix(g.Name, prefix) })
	modelOf := a.m.Config.Models
	return strings.HasPrefix(g.Name, "_") && !isOwn || g.Kind != ir.Variable && modelOf != nil && modelOf(g) != nil
}

// IsInNamedSection reports whether g is a variable in a section whose bounds the linker may name.
func IsInNamedSection(g *ir.Global) bool {
	return g.Section != "" && g.Kind == ir.Variable && !strings.HasPrefix(g.Section, ".data") && !strings.HasPrefix(g.Section, ".rodata")
}

func isStartupTable(g *ir.Global) bool { return strings.HasPrefix(g.Section, ".init_array") }

// NamedByAssembly returns the globals that the module's assembly names, and those that any may.
func (a *Analysis) NamedByAssembly() []*ir.Global {
	named := a.NamedIn(a.module.Asm)
	// What is local but has a comdat was inline C++, which is listed only so that it is not dropped.
	isListedToStay := func(g *ir.Global) bool { return g.Comdat != "" && g.Linkage.IsLocal() || isStartupTable(g) }
	for _, name := range [...]string{"llvm.used", "llvm.compiler.used"} {
		if list := a.module.Lookup(name); list != nil {
			named = append(named, slices.DeleteFunc(slices.Clone(list.Refs()), isListedToStay)...)
		}
	}
	return named
}

// NamedIn returns the globals whose names occur in assembly text.
func (a *Analysis) NamedIn(code string) (named []*ir.Global) {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '.' }
	for word := range strings.FieldsFuncSeq(code, isSeparator) {
		for _, name := range [...]string{word, strings.TrimPrefix(word, "_"), strings.TrimPrefix(word, ".L")} {
			if g := a.module.Lookup(name); g != nil {
				named = append(named, g)
			}
		}
	}
	return named
}
