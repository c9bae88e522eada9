package image

import (
	"go/ast"
	"go/types"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// names spells types and functions as gc does in symbols.
type names struct {
	program     *source.Program
	symbols     Symbols
	descriptors map[types.Type]Target
	literals    map[ast.Node]map[int][]*ast.FuncLit
	originals   map[*ssa.Function]original
	families    map[familyKey]*family
	setters     map[*source.Package][]string // see [names.codeOf]
}

func newNames(p *source.Program, symbols Symbols) *names {
	if symbols == nil {
		symbols = assumed{}
	}
	return &names{
		program: p, symbols: symbols, descriptors: map[types.Type]Target{},
		literals:  map[ast.Node]map[int][]*ast.FuncLit{},
		originals: map[*ssa.Function]original{}, families: map[familyKey]*family{}, setters: map[*source.Package][]string{},
	}
}

// AssumedSymbols stands for a compiler that has emitted everything.
func AssumedSymbols() Symbols { return assumed{} }

type assumed struct{}

func (assumed) Find(name string) (Target, bool)                       { return Target{Name: name}, true }
func (assumed) Literals(*source.Package, string, int) []string        { return nil }
func (assumed) Closures(string, int) []string                         { return nil }
func (assumed) Uses(*source.Package, string) []string                 { return nil }
func (assumed) Calls(*source.Package, string, string) bool            { return false }
func (assumed) InstanceUses(string) []string                          { return nil }
func (assumed) Pointers(*source.Package, string) map[int64]string     { return nil }
func (assumed) LaidOut(*source.Package, string) (partly, wholly bool) { return false, false }

func (assumed) Twins(*source.Package, func(*source.Initializer, string) bool) (map[string]string, map[*source.Initializer]bool) {
	return nil, nil
}

func (n *names) find(name string) Target {
	target, ok := n.symbols.Find(name)
	if !ok {
		refuse(report.NoSymbol, "the compiler has not emitted %s", name)
	}
	return target
}

func (n *names) descriptor(t types.Type) Target {
	target, ok := n.descriptors[t]
	if ok {
		return target
	}
	name := "type:" + n.typeName(t)
	target = n.find(name)
	target.Dynamic = name
	n.descriptors[t] = target
	return target
}

func (n *names) typeName(t types.Type) string {
	name, err := n.program.TypeNames().Link(t)
	if err != nil {
		refuse(report.NoSymbol, "%v", err)
	}
	return name
}

// unqualifiedName returns the name of a type as it appears in the symbols of its methods.
func (n *names) unqualifiedName(t *types.Named) string {
	return strings.TrimPrefix(n.typeName(t), gc.Symbol(t.Obj().Pkg().Path(), ""))
}

func (n *names) typeArguments(list []types.Type) string {
	if len(list) == 0 {
		return ""
	}
	parts := make([]string, len(list))
	for i, t := range list {
		parts[i] = n.typeName(t)
	}
	return "[" + strings.Join(parts, ",") + "]"
}
