package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

// declare creates the SSA package. The one function that would set every variable is replaced by a
// function for each, and static values, which may be huge, get no code at all.
func (p *Package) declare(prog *ssa.Program) {
	p.Static = map[*types.Var]ast.Expr{}
	inits := p.initFunctions()
	literals := make([][]ast.Stmt, len(p.Syntax))
	for _, s := range steps(p.Info, p.Syntax) {
		if s.function == "" {
			p.Static[s.Lhs[0]] = s.Rhs
			literals[s.file] = append(literals[s.file], holdLiterals(s.Rhs)...)
			continue
		}
		p.Initializers = append(p.Initializers, &Initializer{
			Package: p, Vars: s.Lhs, Pos: s.Lhs[0].Pos(), Symbol: gc.Symbol(p.Path, s.function),
			CallOfConstants: isCallOfConstants(p.Info, s.Rhs),
			object:          p.addFunction(s.file, s.function, s.Lhs[0].Pos(), p.assignment(s.Initializer)),
		})
	}
	for file, body := range literals {
		if len(body) > 0 {
			p.holders = append(p.holders, p.addFunction(file, "init·"+strconv.Itoa(file), token.NoPos, body...))
		}
	}
	p.Initializers = append(p.Initializers, inits...)
	p.Info.InitOrder = nil
	p.SSA = prog.CreatePackage(p.Types, p.Syntax, p.Info, true)
	for _, in := range p.Initializers {
		in.Func = prog.FuncValue(in.object)
	}
}

func isCallOfConstants(info *types.Info, e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return info.Types[arg].Value == nil })
}

func (p *Package) initFunctions() []*Initializer {
	var list []*Initializer
	for _, file := range p.Syntax {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Recv == nil && fn.Name.Name == "init" {
				list = append(list, &Initializer{
					Package: p, Pos: fn.Name.Pos(), Symbol: gc.Symbol(p.Path, "init."+strconv.Itoa(len(list))),
					object: p.Info.Defs[fn.Name].(*types.Func),
				})
			}
		}
	}
	return list
}

func (p *Package) assignment(in *types.Initializer) ast.Stmt {
	assign := &ast.AssignStmt{Tok: token.ASSIGN, Rhs: []ast.Expr{in.Rhs}}
	for _, v := range in.Lhs {
		name := &ast.Ident{Name: v.Name(), NamePos: v.Pos()}
		p.Info.Uses[name] = v
		assign.Lhs = append(assign.Lhs, name)
	}
	return assign
}

// holdLiterals returns a statement that mentions each outermost function literal in e.
func holdLiterals(e ast.Expr) (list []ast.Stmt) {
	ast.Inspect(e, func(n ast.Node) bool {
		lit, ok := n.(*ast.FuncLit)
		if ok {
			list = append(list, &ast.AssignStmt{Tok: token.ASSIGN, Lhs: []ast.Expr{ast.NewIdent("_")}, Rhs: []ast.Expr{lit}})
		}
		return !ok
	})
	return list
}

func (p *Package) addFunction(file int, name string, pos token.Pos, body ...ast.Stmt) *types.Func {
	object := types.NewFunc(pos, p.Types, name, types.NewSignatureType(nil, nil, nil, nil, nil, false))
	decl := &ast.FuncDecl{
		Name: &ast.Ident{Name: name, NamePos: pos},
		Type: &ast.FuncType{Params: &ast.FieldList{}},
		Body: &ast.BlockStmt{List: body},
	}
	p.Info.Defs[decl.Name] = object
	p.Syntax[file].Decls = append(p.Syntax[file].Decls, decl)
	return object
}

// Literal returns the SSA form of a function literal in a static value.
func (p *Package) Literal(lit *ast.FuncLit) *ssa.Function {
	if p.literals == nil {
		p.SSA.Build()
		p.literals = map[ast.Node]*ssa.Function{}
		for _, holder := range p.holders {
			for _, fn := range p.SSA.Prog.FuncValue(holder).AnonFuncs {
				p.literals[fn.Syntax()] = fn
			}
		}
	}
	return p.literals[lit]
}

// IsSynthetic reports whether fn was made up to hold the initializers of variables.
func IsSynthetic(fn *ssa.Function) bool {
	decl, ok := fn.Syntax().(*ast.FuncDecl)
	return ok && !decl.Type.Func.IsValid()
}
