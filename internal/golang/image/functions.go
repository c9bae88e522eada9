package image

import (
	"go/ast"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// function returns the code that a function value runs.
func (n *names) function(fn *ssa.Function) Target {
	object, _ := fn.Object().(*types.Func)
	switch {
	case fn.Parent() != nil:
		n.checkName(fn)
		return n.find(n.literalName(fn))
	case object == nil:
		refuse(report.NoSymbol, "the function %s has no name", fn)
	case len(fn.FreeVars) > 0:
		return n.find(n.boundName(fn.FreeVars[0].Type(), object))
	case object.Signature().Recv() != nil:
		return n.find(n.methodName(fn.Params[0].Type(), object))
	}
	return n.find(n.program.SymbolOf(object.Origin()) + n.typeArguments(fn.TypeArgs()))
}

func (n *names) boundName(receiver types.Type, method *types.Func) string {
	if types.IsInterface(receiver) {
		refuse(report.NoSymbol, "a method value of the interface %s", receiver)
	}
	return n.methodName(receiver, method) + "-fm"
}

func (n *names) methodName(receiver types.Type, method *types.Func) string {
	open, closed := "", "."
	if pointer, ok := types.Unalias(receiver).(*types.Pointer); ok {
		receiver, open, closed = pointer.Elem(), "(*", ")."
	}
	named, ok := types.Unalias(receiver).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || !method.Exported() && method.Pkg() != named.Obj().Pkg() {
		refuse(report.NoSymbol, "the method %s of %s has no name", method.Name(), receiver)
	}
	return gc.Symbol(named.Obj().Pkg().Path(), open+n.unqualifiedName(named)+closed+method.Name())
}

// literalName finds a function literal by its line, since its number depends on what the compiler
// has dropped or inlined. Several on one line are told apart by their order.
func (n *names) literalName(fn *ssa.Function) string {
	declared := n.declaring(fn)
	if n.symbols == (assumed{}) {
		return fn.String()
	}
	at, onLine, owner := n.position(fn), n.literalsBeside(fn), n.declaredName(declared)
	prefix := owner + ".func"
	// A copy that inlining makes may have the arguments of one call built in. It serves only if it
	// is the sole code that the declared function has for the literal.
	var originals, inlined []string
	for _, name := range n.symbols.Literals(n.program.DeclaringPackage(fn), at.Filename, at.Line) {
		if literalNumbers(name, prefix) != nil {
			originals = append(originals, name)
		} else if strings.HasPrefix(name, owner+".") {
			inlined = append(inlined, name)
		}
	}
	slices.SortFunc(originals, func(a, b string) int {
		return slices.Compare(literalNumbers(a, prefix), literalNumbers(b, prefix))
	})
	switch {
	case len(originals) == len(onLine):
		return originals[slices.Index(onLine, fn.Syntax().(*ast.FuncLit))]
	case len(onLine) == 1 && len(inlined) == 1 && len(originals) == 0:
		return inlined[0]
	}
	refuse(report.NoSymbol, "the function literal at %s:%d cannot be told from others", at.Filename, at.Line)
	return ""
}

// declaring returns the function that has a literal in the source.
func (n *names) declaring(fn *ssa.Function) *ssa.Function {
	declared := n.program.DeclaringPackage(fn).Original(n.program.Outermost(fn))
	if _, ok := fn.Syntax().(*ast.FuncLit); !ok || len(declared.TypeArgs()) > 0 {
		refuse(report.NoSymbol, "a closure of the generic function %s", declared)
	}
	return declared
}

func (n *names) declaredName(fn *ssa.Function) string {
	return gc.Symbol(n.program.DeclaringPackage(fn).Path, source.LocalName(fn))
}

// literalNumbers returns 2, 1 for the name f.func2.1 and the prefix f.func, and otherwise nil.
func literalNumbers(name, prefix string) (numbers []int) {
	rest, ok := strings.CutPrefix(name, prefix)
	for part := range strings.SplitSeq(rest, ".") {
		number, err := strconv.Atoi(part)
		if !ok || err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// literalsBeside returns the function literals that start on the same line as fn, in order.
// It refuses if the compiler may number them otherwise: if they belong to different variables, or only
// some are in the head of a loop over a function, which comes after its body.
func (n *names) literalsBeside(fn *ssa.Function) []*ast.FuncLit {
	pkg, lit := n.program.DeclaringPackage(fn), fn.Syntax().(*ast.FuncLit)
	above := []ast.Node{pkg.Syntax[gosyntax.FileIndex(pkg.Syntax, lit.Pos())]}
	if within := n.program.Outermost(fn); n.program.IsPostponed(within) { // it shares no line, and may have been empty when its file was read
		above = append(above, within.Syntax())
	}
	root := above[len(above)-1]
	if n.literals[root] == nil {
		n.literals[root] = n.literalsByLine(pkg.Info, root, above[:len(above)-1])
	}
	onLine := n.literals[root][n.position(fn).Line]
	if !slices.Contains(onLine, lit) {
		refuse(report.NoSymbol, "function literals of several variables, or of the head and the body of a loop, share a line")
	}
	return onLine
}

func (n *names) literalsByLine(info *types.Info, root ast.Node, above []ast.Node) map[int][]*ast.FuncLit {
	byLine, owners, mixed := map[int][]*ast.FuncLit{}, map[int]ast.Node{}, map[int]bool{}
	ast.PreorderStack(root, above, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			return node.Type.Func.IsValid()
		case *ast.FuncLit:
			const declaration, initializer = 1, 3 // depths below the file
			owner, line := stack[declaration], n.program.Fset.Position(node.Pos()).Line
			if _, isVariable := owner.(*ast.GenDecl); isVariable {
				owner = append(stack[:len(stack):len(stack)], node)[initializer]
			}
			for _, outer := range stack {
				if loop, ok := outer.(*ast.RangeStmt); ok && loop.X.Pos() <= node.Pos() && node.End() <= loop.X.End() && gosyntax.RangesOverFunction(info, loop) {
					owner = loop
				}
			}
			mixed[line] = mixed[line] || owners[line] != nil && owners[line] != owner
			if byLine[line], owners[line] = append(byLine[line], node), owner; mixed[line] {
				byLine[line] = nil
			}
		}
		return true
	})
	return byLine
}
