package image

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A capture is a field of a closure as gc lays it out.
type capture struct {
	index   int  // among the function's free variables
	byValue bool // the field is a copy of a variable that never changes, not its address
}

// emitClosure turns our closure, which has the address of each variable, into gc's.
func (b *builder) emitClosure(object *Object, o *memory.Object, fn *ssa.Function, route source.Route) {
	var code, dictionary Target
	ours, captures := lower.ClosureType(fn), []capture{{}} // the receiver of a method value
	if isSoleGenericLiteral(fn) {
		generic := b.genericClosure(fn)
		code, dictionary, captures = generic.code, generic.dictionary, generic.captures
	} else if fn.Parent() != nil {
		code, captures = b.closureCode(fn, route)
	} else {
		code = b.function(fn)
	}
	fields := []types.Type{types.Typ[types.Uintptr]}
	for _, c := range captures {
		fields = append(fields, c.typeIn(fn))
	}
	object.Relocs = []Reloc{{Target: code}}
	if dictionary.Name != "" {
		fields = append(fields, types.Typ[types.Uintptr])
		object.Relocs = append(object.Relocs, Reloc{Offset: b.Offset(gosyntax.Record(fields...), len(fields)-1), Target: dictionary})
	}
	theirs := gosyntax.Record(fields...)
	b.shape(object, theirs)
	for i, c := range captures {
		from, start := o, b.Offset(ours, 1+c.index)
		if c.byValue {
			from, start = b.Memory.Object(b.snapshot(o).At(uint64(start), uint64(b.Word)).Tag), 0
		}
		b.copy(object, b.Offset(theirs, 1+i), from, start, b.Size(fields[1+i]))
	}
}

func (c capture) typeIn(fn *ssa.Function) types.Type {
	if c.byValue {
		return lower.Elem(fn.FreeVars[c.index].Type())
	}
	return fn.FreeVars[c.index].Type()
}

// captures works out a closure's fields. Their order is that of first mention. Which are copies is
// read from the struct type that the compiled parent allocates, which also confirms the order.
func (n *names) captures(fn *ssa.Function, symbol string, parentUses []string) []capture {
	pkg := n.program.DeclaringPackage(fn)
	wanted := mentionOrder(pkg.Info, fn)
	if n.symbols == (assumed{}) || len(wanted) == 0 {
		return wanted
	}
	return soleLayout(symbol, parentUses, func(name string) []capture { return n.fit(fn, wanted, name) })
}

// soleLayout returns the captures that some of the symbols which a closure's parent uses agree on.
func soleLayout(symbol string, uses []string, fitOf func(string) []capture) (found []capture) {
	for _, name := range uses {
		if fit := fitOf(name); fit != nil {
			if found != nil && !slices.Equal(found, fit) {
				refuse(report.NoSymbol, "the closure %s could have either of two layouts", symbol)
			}
			found = fit
		}
	}
	if found == nil {
		refuse(report.NoSymbol, "the layout of the closure %s is not known", symbol)
	}
	return found
}

// parentUses returns the symbols used by the function that creates a closure, whose name the
// closure's own extends.
func (n *names) parentUses(fn *ssa.Function, symbol string) []string {
	for name := symbol; strings.Contains(name, "."); {
		name = name[:strings.LastIndexByte(name, '.')]
		if uses := n.symbols.Uses(n.program.DeclaringPackage(fn), name); slices.Contains(uses, symbol) {
			return uses
		}
	}
	return nil
}

// fit returns the captures that make a closure the struct that a symbol describes, or nil.
func (n *names) fit(fn *ssa.Function, order []capture, symbol string) []capture {
	fields, _ := gc.ClosureFields(symbol)
	if len(fields) != len(order) {
		return nil
	}
	captures := slices.Clone(order)
	for i, field := range fields {
		c := &captures[i]
		if field == n.typeName(c.typeIn(fn)) {
			continue
		}
		if c.byValue = true; field != n.typeName(c.typeIn(fn)) {
			return nil
		}
	}
	return captures
}

func mentionOrder(info *types.Info, fn *ssa.Function) []capture {
	first := map[token.Pos]token.Pos{} // by the variable's declaration
	ast.PreorderStack(fn.Syntax(), nil, func(node ast.Node, stack []ast.Node) bool {
		if len(stack) > 0 && node == gc.Unevaluated(info, stack[len(stack)-1]) {
			return false
		}
		if len(fn.FreeVars) > 1 && mayReorder(info, node) {
			refuse(report.NoSymbol, "a closure with dead code or a loop over a function, whose captures the compiler may reorder")
		}
		if name, ok := node.(*ast.Ident); ok && info.Uses[name] != nil && !first[info.Uses[name].Pos()].IsValid() {
			first[info.Uses[name].Pos()] = name.Pos()
		}
		e, isExpr := node.(ast.Expr)
		return !isExpr || info.Types[e].Value == nil
	})
	order := make([]capture, len(fn.FreeVars))
	for i := range order {
		if order[i].index = i; !first[fn.FreeVars[i].Pos()].IsValid() {
			refuse(report.NoSymbol, "a closure that uses only the type of %s, which the compiler does not capture", fn.FreeVars[i].Name())
		}
	}
	slices.SortStableFunc(order, func(a, b capture) int {
		return cmp.Compare(first[fn.FreeVars[a.index].Pos()], first[fn.FreeVars[b.index].Pos()])
	})
	return order
}

// mayReorder reports whether the compiler may drop or move a part of node before it looks for
// captures. The body of a loop over a function comes first, as a function literal.
func mayReorder(info *types.Info, node ast.Node) bool {
	loop, isLoop := node.(*ast.RangeStmt)
	return isLoop && gosyntax.RangesOverFunction(info, loop) || gc.HasDeadCode(info, node)
}
