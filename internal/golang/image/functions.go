package image

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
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
	pkg := n.program.DeclaringPackage(fn)
	declared := pkg.Original(gosyntax.Outermost(fn))
	lit, ok := fn.Syntax().(*ast.FuncLit)
	if !ok || len(declared.TypeArgs()) > 0 {
		refuse(report.NoSymbol, "a closure of the generic function %s", declared)
	}
	if n.symbols == (assumed{}) {
		return fn.String()
	}
	position := n.program.Fset.Position(lit.Pos())
	onLine, owner := n.literalsOnLine(pkg, lit, position.Line), n.declaredName(pkg, declared)
	prefix := owner + ".func"
	// A copy that inlining makes may have the arguments of one call built in. It serves only if it
	// is the sole code that the declared function has for the literal.
	var originals, inlined []string
	for _, name := range n.symbols.Literals(pkg, filepath.Base(position.Filename), position.Line) {
		if literalNumbers(name, prefix) != nil {
			originals = append(originals, name)
		} else if strings.HasPrefix(name, owner+".") {
			inlined = append(inlined, name)
		}
	}
	slices.SortFunc(originals, func(a, b string) int {
		return slices.Compare(literalNumbers(a, prefix), literalNumbers(b, prefix))
	})
	if n.program.AsksForNames && n.hasInlinedCopy(declared, position, originals) {
		refuse(report.NoSymbol, "the name of the closure at %s:%d depends on inlining, and the program may ask for it", filepath.Base(position.Filename), position.Line)
	}
	switch {
	case len(originals) == len(onLine):
		return originals[slices.Index(onLine, lit)]
	case len(onLine) == 1 && len(inlined) == 1 && len(originals) == 0:
		return inlined[0]
	}
	refuse(report.NoSymbol, "the function literal at %s:%d cannot be told from others", filepath.Base(position.Filename), position.Line)
	return ""
}

// hasInlinedCopy reports whether the compiler has a literal's code under another name as well. The
// name of such a copy lists the calls that were inlined.
func (n *names) hasInlinedCopy(declared *ssa.Function, position token.Position, originals []string) bool {
	member := memberName(declared)
	return slices.ContainsFunc(n.symbols.Closures(filepath.Base(position.Filename), position.Line), func(name string) bool {
		return strings.Contains(name, "."+member+".") && !slices.Contains(originals, name)
	})
}

// memberName returns what the names of a function's closures call it.
func memberName(declared *ssa.Function) string {
	if source.IsSynthetic(declared) {
		return "init"
	}
	name, _, _ := strings.Cut(declared.Name(), "#") // as in init#2
	return name
}

func (n *names) declaredName(pkg *source.Package, fn *ssa.Function) string {
	if source.IsSynthetic(fn) {
		return gc.Symbol(pkg.Path, "init")
	}
	if number, ok := strings.CutPrefix(fn.Name(), "init#"); ok { // SSA form counts them from 1
		i, _ := strconv.Atoi(number)
		return gc.Symbol(pkg.Path, "init."+strconv.Itoa(i-1))
	}
	if receiver := fn.Signature.Recv(); receiver != nil {
		return n.methodName(receiver.Type(), fn.Object().(*types.Func))
	}
	return gc.Symbol(pkg.Path, fn.Name())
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

// literalsOnLine returns the function literals that start on the same line as lit, in order.
// It refuses if the compiler may number them otherwise: if they belong to different variables, or only
// some are in the head of a loop over a function, which comes after its body.
func (n *names) literalsOnLine(pkg *source.Package, lit *ast.FuncLit, line int) []*ast.FuncLit {
	file := pkg.Syntax[gosyntax.FileIndex(pkg.Syntax, lit.Pos())]
	if n.literals[file] == nil {
		n.literals[file] = n.literalsByLine(pkg.Info, file)
	}
	onLine := n.literals[file][line]
	if !slices.Contains(onLine, lit) {
		refuse(report.NoSymbol, "function literals of several variables, or of the head and the body of a loop, share a line")
	}
	return onLine
}

func (n *names) literalsByLine(info *types.Info, file *ast.File) map[int][]*ast.FuncLit {
	byLine, owners, mixed := map[int][]*ast.FuncLit{}, map[int]ast.Node{}, map[int]bool{}
	ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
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
