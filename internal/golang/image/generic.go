package image

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/report"
)

// A genericClosure is the compiled form of a closure in an instance of a generic function.
type genericClosure struct {
	code, dictionary Target
	captures         []capture
}

// isSoleGenericLiteral reports whether fn is the one literal of a generic function that is not a
// method, as in sync.OnceValue or an iterator.
func isSoleGenericLiteral(fn *ssa.Function) bool {
	_, isLiteral := fn.Syntax().(*ast.FuncLit)
	parent := fn.Parent()
	return isLiteral && parent.Parent() == nil && len(parent.TypeArgs()) > 0 && parent.Signature.Recv() == nil && len(parent.AnonFuncs) == 1
}

func (n *names) genericClosure(fn *ssa.Function) genericClosure {
	pkg, parent := n.program.DeclaringPackage(fn), fn.Parent().Object()
	order := mentionOrder(pkg.Info, fn)
	switch {
	case n.program.AsksForNames && pkg.MayInline(fn.Parent()):
		refuse(report.NoSymbol, "the name of a closure of the generic function %s depends on inlining, and the program may ask for it", fn.Parent())
	case n.symbols == (assumed{}):
		return genericClosure{Target{Name: fn.String()}, Target{Name: fn.Parent().String()}, order}
	}
	// The function of the instance passes its dictionary to the shared code, or has that inlined.
	instance, shapes := parent.Name()+n.typeArguments(fn.Parent().TypeArgs()), []string(nil)
	candidates := n.symbols.InstanceUses(gc.Symbol(pkg.Path, instance))
	if candidates == nil && !pkg.MayInline(fn.Parent()) {
		// Only generic code calls it. The shared code must be somewhere, and may be the only one of its kind.
		candidates = slices.DeleteFunc(n.closuresBeside(fn), func(name string) bool {
			return !strings.HasPrefix(name, gc.Symbol(pkg.Path, parent.Name()+"["))
		})
		if slices.ContainsFunc(candidates, func(name string) bool { return gc.ShapeArguments(name, parent.Name()) == "" }) {
			candidates = nil // the one that cannot be read may be ours
		}
	}
	for _, name := range candidates {
		if list := gc.ShapeArguments(name, parent.Name()); list != "" && !slices.Contains(shapes, list) {
			shapes = append(shapes, list)
		}
	}
	if len(shapes) != 1 {
		refuse(report.NoSymbol, "the code of %s is not known", fn.Parent())
	}
	shared := gc.Symbol(pkg.Path, parent.Name()+shapes[0])
	closure := genericClosure{code: n.find(n.literalIn(shared, fn)), dictionary: n.find(gc.Dictionary(pkg.Path, instance))}
	closure.captures = soleLayout(closure.code.Name, n.symbols.InstanceUses(shared), func(symbol string) []capture {
		return n.fitGeneric(fn, order, symbol)
	})
	return closure
}

// literalIn finds the sole literal of some shared code by its line. It need not be the first closure:
// the compiler makes one for each value such as cmp.Compare[T] or x.String, which needs a dictionary.
func (n *names) literalIn(shared string, fn *ssa.Function) string {
	found := slices.Compact(n.numberedAfter(shared+".func", fn))
	if len(found) != 1 {
		refuse(report.NoSymbol, "the function literal of %s cannot be told from others", fn.Parent())
	}
	return found[0]
}

// fitGeneric is [names.fit] for a struct that has shapes in place of type parameters. Those hide any
// stars of their own, so a field is an address if it has one more than the variable is declared with.
func (n *names) fitGeneric(fn *ssa.Function, order []capture, symbol string) []capture {
	fields, _ := gc.ClosureFields(symbol)
	if len(fields) != len(order)+1 || !strings.HasSuffix(fields[len(order)], "]uintptr") {
		return nil
	}
	captures := slices.Clone(order)
	for i := range captures {
		c, field := &captures[i], fields[i]
		extra := len(field) - len(strings.TrimLeft(field, "*")) - n.declaredStars(fn, fn.FreeVars[c.index])
		if c.byValue = extra == 0; extra != 0 && extra != 1 || !gc.HasShapes(field) && field != n.typeName(c.typeIn(fn)) {
			return nil
		}
	}
	return captures
}

func (n *names) declaredStars(fn *ssa.Function, v *ssa.FreeVar) (stars int) {
	info := n.program.DeclaringPackage(fn).Info
	for node := range ast.Preorder(fn.Syntax()) {
		if name, ok := node.(*ast.Ident); ok && info.Uses[name] != nil && info.Uses[name].Pos() == v.Pos() {
			for t, ok := types.Unalias(info.TypeOf(name)).(*types.Pointer); ok; t, ok = types.Unalias(t.Elem()).(*types.Pointer) {
				stars++
			}
			break
		}
	}
	return stars
}
