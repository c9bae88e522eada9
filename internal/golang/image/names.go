package image

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// names spells types and functions as gc does in symbols.
type names struct {
	program     *source.Program
	symbols     Symbols
	descriptors map[lower.Descriptor]Target
	locals      map[*source.Package]map[types.Object]int
	literals    map[*ast.File]map[int][]*ast.FuncLit
}

func newNames(p *source.Program, symbols Symbols) *names {
	if symbols == nil {
		symbols = assumed{}
	}
	return &names{
		program: p, symbols: symbols, descriptors: map[lower.Descriptor]Target{},
		locals: map[*source.Package]map[types.Object]int{}, literals: map[*ast.File]map[int][]*ast.FuncLit{},
	}
}

// AssumedSymbols stands for a compiler that has emitted everything.
func AssumedSymbols() Symbols { return assumed{} }

type assumed struct{}

func (assumed) Find(name string) (Target, bool)                       { return Target{Name: name}, true }
func (assumed) Literals(*source.Package, string, int) []string        { return nil }
func (assumed) Closures(string, int) []string                         { return nil }
func (assumed) Uses(*source.Package, string) []string                 { return nil }
func (assumed) Pointers(*source.Package, string) map[int64]string     { return nil }
func (assumed) LaidOut(*source.Package, string) (partly, wholly bool) { return false, false }

func (assumed) Twins(*source.Package) (map[string]string, map[*source.Initializer]bool) {
	return nil, nil
}

func (n *names) find(name string) Target {
	target, ok := n.symbols.Find(name)
	if !ok {
		refuse(report.NoSymbol, "the compiler has not emitted %s", name)
	}
	return target
}

func (n *names) descriptor(d lower.Descriptor) Target {
	target, ok := n.descriptors[d]
	if ok {
		return target
	}
	name := n.typeName(d.Type)
	if target = n.find("type:" + name); d.Interface != nil {
		target = n.find("go:itab." + name + "," + n.typeName(d.Interface))
	}
	target.Dynamic = "type:" + name
	n.descriptors[d] = target
	return target
}

func (n *names) typeName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String()
	case *types.Named:
		return n.namedName(t)
	case *types.Pointer:
		return "*" + n.typeName(t.Elem())
	case *types.Slice:
		return "[]" + n.typeName(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), n.typeName(t.Elem()))
	case *types.Map:
		return "map[" + n.typeName(t.Key()) + "]" + n.typeName(t.Elem())
	case *types.Chan:
		return n.chanName(t)
	case *types.Signature:
		return "func" + n.signatureName(t)
	case *types.Struct:
		return n.structName(t)
	case *types.Interface:
		return n.interfaceName(t)
	}
	refuse(report.NoSymbol, "the type %s has no name", t)
	return ""
}

func (n *names) namedName(t *types.Named) string {
	if t.Obj().Pkg() == nil {
		return t.Obj().Name()
	}
	return gc.Symbol(t.Obj().Pkg().Path(), n.unqualifiedName(t))
}

func (n *names) unqualifiedName(t *types.Named) string {
	obj := t.Obj()
	name := obj.Name() + n.typeArguments(slices.Collect(t.TypeArgs().Types()))
	if obj.Pkg() == nil || obj.Pkg().Scope().Lookup(obj.Name()) == obj {
		return name
	}
	number := n.localTypes(n.program.PackageOf(obj))[obj]
	if number == 0 {
		refuse(report.NoSymbol, "the type %s is declared in a generic function or in an initializer", obj.Name())
	}
	return name + "·" + strconv.Itoa(number)
}

// localTypes numbers the types that are declared in functions, as gc does. It leaves out those in
// variables' initializers, which are compiled twice.
func (n *names) localTypes(pkg *source.Package) map[types.Object]int {
	if numbers, ok := n.locals[pkg]; ok {
		return numbers
	}
	numbers, count := map[types.Object]int{}, 0
	for _, file := range pkg.Syntax {
		for _, decl := range file.Decls {
			fn, isFunc := decl.(*ast.FuncDecl)
			if isFunc && !fn.Type.Func.IsValid() {
				continue
			}
			ast.PreorderStack(decl, nil, func(node ast.Node, stack []ast.Node) bool {
				if spec, ok := node.(*ast.TypeSpec); ok && len(stack) > 1 && !spec.Assign.IsValid() {
					if count++; isFunc {
						numbers[pkg.Info.Defs[spec.Name]] = count
					}
				}
				return true
			})
		}
	}
	n.locals[pkg] = numbers
	return numbers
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

func (n *names) chanName(t *types.Chan) string {
	elem := n.typeName(t.Elem())
	switch {
	case t.Dir() == types.RecvOnly:
		return "<-chan " + elem
	case t.Dir() == types.SendOnly:
		return "chan<- " + elem
	case strings.HasPrefix(elem, "<-"):
		return "chan (" + elem + ")"
	}
	return "chan " + elem
}

func (n *names) signatureName(sig *types.Signature) string {
	list := func(tuple *types.Tuple) (parts []string) {
		for v := range tuple.Variables() {
			parts = append(parts, n.typeName(v.Type()))
		}
		return parts
	}
	params, results := list(sig.Params()), list(sig.Results())
	if last := len(params) - 1; sig.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	name := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return name
	case 1:
		return name + " " + results[0]
	}
	return name + " (" + strings.Join(results, ", ") + ")"
}

func memberName(obj types.Object) string {
	if obj.Exported() || obj.Pkg() == nil || obj.Name() == "_" {
		return obj.Name()
	}
	return gc.Symbol(obj.Pkg().Path(), obj.Name())
}

func braces(keyword string, members []string) string {
	if len(members) == 0 {
		return keyword + " {}"
	}
	return keyword + " { " + strings.Join(members, "; ") + " }"
}

func (n *names) structName(t *types.Struct) string {
	members := make([]string, t.NumFields())
	for i := range members {
		field := t.Field(i)
		switch members[i] = n.typeName(field.Type()); {
		case !field.Embedded():
			members[i] = memberName(field) + " " + members[i]
		case !strings.HasSuffix(members[i], "."+field.Name()):
			members[i] = memberName(field) + " = " + members[i]
		}
		if t.Tag(i) != "" {
			members[i] += " " + strconv.Quote(t.Tag(i))
		}
	}
	return braces("struct", members)
}

func (n *names) interfaceName(t *types.Interface) string {
	methods := slices.SortedStableFunc(t.Methods(), func(a, b *types.Func) int {
		if a.Exported() == b.Exported() {
			return cmp.Compare(a.Name(), b.Name())
		} else if a.Exported() {
			return -1
		}
		return 1
	})
	members := make([]string, len(methods))
	for i, m := range methods {
		members[i] = memberName(m) + n.signatureName(m.Signature())
	}
	return braces("interface", members)
}
