package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// A syntax has the facts about a function that matter to gc and that its SSA form has lost.
type syntax struct {
	*types.Info
	calls map[token.Pos]callSite // and conversions, by opening parenthesis
	// mayRepeatKey has the colons of the entries that gc may add out of order, in map literals where
	// some key is not a constant. One whose key is a call comes after all that precede it.
	mayRepeatKey map[token.Pos]bool
	// bindsLate has the name of each method that is selected from a value of a type parameter, and the
	// keyword of each statement that defers one.
	bindsLate map[token.Pos]bool
	// misplaced says why a call, by its opening parenthesis, may have another place in gc's order, or none.
	misplaced map[token.Pos]string
	// misconverted is the position of a conversion for which [syntax.misconverts] holds, if there is one.
	misconverted token.Pos
}

type callSite struct {
	call      *ast.CallExpr
	statement ast.Node
}

func readSyntax(fn *ssa.Function, info *types.Info) syntax {
	s := syntax{
		Info: info, calls: map[token.Pos]callSite{},
		mayRepeatKey: map[token.Pos]bool{}, bindsLate: map[token.Pos]bool{}, misplaced: map[token.Pos]string{},
	}
	ast.PreorderStack(fn.Syntax(), nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.CallExpr:
			s.calls[n.Lparen] = callSite{n, evaluatedWith(n, stack)}
			s.misplace("has a call in the operand of unsafe.Sizeof or Alignof, in generic code", gc.Unevaluated(info, n))
			s.readMake(n)
			if s.misconverts(fn, n) {
				s.misconverted = n.Pos()
			}
		case *ast.CompositeLit:
			s.readKeys(n)
		case *ast.IndexExpr:
			s.readIndex(n)
		case *ast.RangeStmt: // gc reads the element, and the other target's operands, after such a call
			s.misplace("a call gives the target of a loop", n.Key, n.Value)
		case *ast.SelectorExpr:
			s.readMethod(n.Sel.Pos(), n)
		case *ast.DeferStmt:
			s.readMethod(n.Defer, n.Call.Fun)
		case *ast.FuncLit:
			return n == fn.Syntax()
		}
		return true
	})
	return s
}

func (s syntax) readKeys(lit *ast.CompositeLit) {
	isVariable := func(entry ast.Expr) bool { return s.Types[entry.(*ast.KeyValueExpr).Key].Value == nil }
	if gosyntax.IsMapLiteral(s.Info, lit) && slices.ContainsFunc(lit.Elts, isVariable) {
		for _, entry := range lit.Elts {
			pair := entry.(*ast.KeyValueExpr)
			s.mayRepeatKey[pair.Colon] = !s.callsFunction(pair.Key)
		}
	}
}

// readIndex allows for SSA form, which computes the index of a string or an array value first.
func (s syntax) readIndex(e *ast.IndexExpr) {
	if !s.Types[e].Addressable() && !s.isMap(e.X) && !s.isReadLast(e.X) {
		s.misplace("a call gives the index of a string or an array that is itself computed", e.Index)
	}
}

// readMake allows for gc, which may run an inlined call for the capacity before one for the length.
func (s syntax) readMake(call *ast.CallExpr) {
	if len(call.Args) != 3 || gosyntax.BuiltinName(s.Info, call) != "make" {
		return
	}
	for node := range ast.Preorder(call.Args[2]) {
		if inner, ok := node.(*ast.CallExpr); ok && s.callsFunction(inner) {
			s.misplace("calls give both the length and the capacity of a slice", call.Args[1])
		}
	}
}

// misplace notes the calls that may write, in those expressions that are not nil.
func (s syntax) misplace(why string, list ...ast.Expr) {
	for _, e := range list {
		if e == nil {
			continue
		}
		for node := range ast.Preorder(e) {
			if call, ok := node.(*ast.CallExpr); ok && s.mayWrite(call) {
				s.misplaced[call.Lparen] = why
			}
		}
	}
}

func (s syntax) mayWrite(call *ast.CallExpr) bool {
	builtin := gosyntax.BuiltinName(s.Info, call)
	return s.callsFunction(call) || builtin == "append" || builtin == "copy"
}

func (s syntax) isMap(e ast.Expr) bool {
	t := s.Types[e].Type
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(*types.Map)
	return ok
}

// isReadLast reports whether gc is sure to compute all of e after the calls of its statement.
func (s syntax) isReadLast(e ast.Expr) bool {
	if s.Types[e].Value != nil {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return true
	case *ast.SelectorExpr:
		return s.isReadLast(e.X)
	case *ast.CompositeLit: // one of constants is the same at any time
		return !slices.ContainsFunc(e.Elts, func(element ast.Expr) bool {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
			}
			return s.Types[element].Value == nil
		})
	case *ast.StarExpr:
		return s.isReadLast(e.X)
	case *ast.IndexExpr:
		return s.Types[e].Addressable() && s.isReadLast(e.X) && s.isReadLast(e.Index)
	}
	return false
}

func (s syntax) readMethod(pos token.Pos, e ast.Expr) {
	selector, _ := ast.Unparen(e).(*ast.SelectorExpr)
	if method := s.Selections[selector]; method != nil && method.Kind() == types.MethodVal {
		if _, ok := types.Unalias(method.Recv()).(*types.TypeParam); ok {
			s.bindsLate[pos] = true
		}
	}
}

func (s syntax) callsFunction(e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && !s.Types[call.Fun].IsType() && !s.Types[call.Fun].IsBuiltin()
}

// evaluatedWith returns the simple statement or the outermost expression around n.
func evaluatedWith(n ast.Node, stack []ast.Node) ast.Node {
	for _, parent := range slices.Backward(stack) {
		switch parent.(type) {
		case ast.Expr:
			n = parent
		case *ast.AssignStmt, *ast.ReturnStmt, *ast.ValueSpec, *ast.DeferStmt:
			return parent
		default:
			return n
		}
	}
	return n
}

// assignsInTurn reports whether fn is the body of a loop such as "for i, a[i] = range seq". Over a
// function, gc sets the first target before it finds the second.
func assignsInTurn(fn *ssa.Function) bool {
	loop, ok := fn.Syntax().(*ast.RangeStmt)
	if !ok || loop.Value == nil {
		return false
	}
	_, isName := ast.Unparen(loop.Value).(*ast.Ident)
	return !isName
}

// convertsConstant reports whether the operand of a conversion is a constant of the language.
// In SSA form a variable that is assigned once may be a constant too.
func (s syntax) convertsConstant(v *ssa.Convert) bool {
	site, ok := s.calls[v.Pos()]
	return ok && s.Types[site.call.Args[0]].Value != nil
}
