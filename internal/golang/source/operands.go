package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// A Remainder is what is left of a statement such as register(parse(text)), once its operands are data.
type Remainder struct {
	*Initializer
	// Operands sets variables from which the remainder takes them. It is never compiled, so the
	// remainder can run only if this folds.
	Operands *Initializer
}

// A hoist is a statement, and those of its operands that take work. No other part of it makes a call.
type hoist struct {
	name      string   // of the function that has the remainder
	node      ast.Node // the statement, or the value of a variable
	operands  []ast.Expr
	types     []string
	importsOf map[string]string // the paths of the packages that the types name, by those names
}

func (h *hoist) variable(i int) string { return fmt.Sprintf("%s_%d", h.name, i) }

// candidates returns where the operands of a call, an append or a store in a map are.
func candidates(info *types.Info, node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.ExprStmt:
		return candidates(info, node.X)
	case *ast.AssignStmt:
		if node.Tok != token.ASSIGN || len(node.Lhs) != 1 {
			return nil
		} else if _, isEntry := node.Lhs[0].(*ast.IndexExpr); isEntry {
			return node.Rhs
		}
		return candidates(info, node.Rhs[0])
	case *ast.CallExpr:
		if builtin := gosyntax.BuiltinName(info, node); !info.Types[node.Fun].IsType() && (builtin == "" || builtin == "append") {
			return node.Args
		}
	}
	return nil
}

// findHoist returns nil if a statement has no operands that could be set apart.
func findHoist(pkg *types.Package, info *types.Info, files []*ast.File, node ast.Node, name string) *hoist {
	h := &hoist{name: name, node: node}
	all := candidates(info, node)
	for _, e := range all {
		if info.Types[e].Value == nil && (hasEffects(info, e) || hasLiteral(e)) {
			h.operands = append(h.operands, e)
		}
	}
	if len(h.operands) == 0 || !h.restIsPlain(info, all[0]) {
		return nil
	}
	s := speller{own: pkg, info: info, files: files, imports: map[string]string{}}
	for _, e := range h.operands {
		h.types = append(h.types, s.spell(info.TypeOf(e)))
	}
	if h.importsOf = s.imports; s.failed {
		return nil
	}
	return h
}

func hasLiteral(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		if _, ok := node.(*ast.CompositeLit); ok {
			return true
		}
	}
	return false
}

// restIsPlain reports whether the rest has no closure, whose name would change, and no call or
// receive but that which takes the first candidate.
func (h *hoist) restIsPlain(info *types.Info, first ast.Expr) bool {
	plain := true
	ast.Inspect(h.node, func(node ast.Node) bool {
		if e, ok := node.(ast.Expr); ok && (slices.Contains(h.operands, e) || info.Types[e].Value != nil) {
			return false
		}
		switch node := node.(type) {
		case *ast.FuncLit:
			plain = false
		case *ast.UnaryExpr:
			plain = plain && node.Op != token.ARROW
		case *ast.CallExpr:
			plain = plain && (info.Types[node.Fun].IsType() || slices.Contains(node.Args, first))
		}
		return plain
	})
	return plain
}

// addRemainder returns the text of the statement that takes the operands from variables, and adds those.
func (s splitter) addRemainder(h *hoist) (text string) {
	index := gosyntax.FileIndex(s.files, h.node.Pos())
	source, base, done := s.unit.Text(index), s.files[index].FileStart, h.node.Pos()
	variables := addition{imports: h.importsOf} // the file has the whole statement too, and so the imports of that
	for i, e := range h.operands {
		at := s.fset.Position(e.End())
		text += fmt.Sprintf("%stake_globalopt(&%s)/*line :%d:%d*/", source[done-base:e.Pos()-base], h.variable(i), at.Line, max(at.Column, 1))
		variables.text, done = fmt.Sprintf("%s\nvar %s %s", variables.text, h.variable(i), h.types[i]), e.End()
	}
	s.added[index] = append(s.added[index], variables)
	return text + string(source[done-base:h.node.End()-base])
}

// declareRemainder adds the two functions of a hoist, and its variables. The remainder is like whole,
// but for its code: finish turns the statement or the value into that.
func (p *Package) declareRemainder(h *hoist, like Initializer, finish func(ast.Node) ast.Stmt) *Remainder {
	file, pos := gosyntax.FileIndex(p.Syntax, h.node.Pos()), h.node.Pos()
	r := &Remainder{Initializer: &like, Operands: &Initializer{Package: p, Pos: pos}}
	set, names := &ast.AssignStmt{Tok: token.ASSIGN, Rhs: h.operands}, map[ast.Expr]ast.Expr{}
	var body []ast.Stmt
	for i, e := range h.operands {
		v := p.addVariable(h.variable(i), e.Pos(), types.Default(p.Info.TypeOf(e)))
		use := func(at token.Pos) ast.Expr {
			name := &ast.Ident{Name: v.Name(), NamePos: at}
			p.Info.Uses[name], p.Info.Types[name] = v, types.TypeAndValue{Type: v.Type()}
			return name
		}
		r.Operands.Vars, set.Lhs, names[e] = append(r.Operands.Vars, v), append(set.Lhs, use(pos)), use(e.Pos())
		// The compiled code clears the variable, so that the operand can be collected.
		body = append(body, &ast.AssignStmt{Tok: token.ASSIGN, Lhs: []ast.Expr{use(pos)}, Rhs: []ast.Expr{use(pos)}})
	}
	r.Operands.object = p.addFunction(file, h.name+operandsSuffix, pos, set)
	r.object = p.addFunction(file, h.name, pos, append(body, finish(p.substitute(h.node, names)))...)
	return r
}

// substitute returns a copy of a hoist's node, in which some [candidates] are replaced.
func (p *Package) substitute(node ast.Node, with map[ast.Expr]ast.Expr) ast.Node {
	if e, ok := node.(ast.Expr); ok && with[e] != nil {
		return with[e]
	}
	switch node := node.(type) {
	case *ast.ExprStmt:
		return &ast.ExprStmt{X: p.substitute(node.X, with).(ast.Expr)}
	case *ast.AssignStmt:
		copied := *node
		copied.Rhs = []ast.Expr{p.substitute(node.Rhs[0], with).(ast.Expr)}
		return &copied
	case *ast.CallExpr:
		copied := *node
		copied.Args = slices.Clone(node.Args)
		for i, arg := range node.Args {
			copied.Args[i] = cmp.Or(with[arg], arg)
		}
		p.Info.Types[&copied] = p.Info.Types[node]
		return &copied
	}
	return node
}

func (p *Package) addVariable(name string, pos token.Pos, t types.Type) *types.Var {
	v, ident := types.NewVar(pos, p.Types, name, t), &ast.Ident{Name: name, NamePos: pos}
	p.Types.Scope().Insert(v)
	p.Info.Defs[ident] = v
	p.added.Decls = append(p.added.Decls, &ast.GenDecl{Tok: token.VAR, Specs: []ast.Spec{&ast.ValueSpec{Names: []*ast.Ident{ident}}}})
	return v
}

func remainderName(function string) string {
	return strings.Replace(function, "_globalopt", "_rest_globalopt", 1)
}

const operandsSuffix = "·operands"

// SetsOperands reports whether fn is that of a [Remainder.Operands]. The original only passes on what
// it stores in variables, so that need not escape.
func SetsOperands(fn *ssa.Function) bool { return strings.HasSuffix(fn.Name(), operandsSuffix) }
