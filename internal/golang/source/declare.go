package source

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// declare creates the SSA package. The one function that would set every variable is replaced by a
// function for each, and static values, which may be huge, get no code at all.
func (p *Package) declare(prog *ssa.Program) {
	p.Static, p.FileSystems, p.copied = map[*types.Var]ast.Expr{}, map[*types.Var][]File{}, map[*ssa.Function]*ssa.Function{}
	if p.added = (&ast.File{}); p.IsRuntime() {
		dropBodies(p.Syntax)
	}
	inits := p.initFunctions()
	for _, s := range steps(p.Info, p.Syntax) {
		if s.function == "" {
			p.Static[s.Lhs[0]] = s.Rhs
			// Each variable has its own, so that the names of its literals do not depend on which others a link leaves out.
			if body := holdLiterals(s.Rhs); body != nil {
				p.holders = append(p.holders, p.addFunction(s.file, "init·"+s.Lhs[0].Name(), token.NoPos, body...))
			}
			continue
		}
		in := &Initializer{
			Package: p, Vars: s.Lhs, Pos: s.Lhs[0].Pos(), Symbol: gc.Symbol(p.Path, s.function),
			CallOfConstants: isCallOfConstants(p.Info, s.Rhs), NumbersTypes: numbersTypes(p.Info, s.Rhs),
			object: p.addFunction(s.file, s.function, s.Lhs[0].Pos(), p.assignment(s.Lhs, s.Rhs)),
		}
		if h := s.hoist(p.Unit, p.Types, p.Info, p.Syntax); h != nil {
			like := Initializer{Package: p, Vars: in.Vars, Pos: in.Pos, Symbol: gc.Symbol(p.Path, h.name)}
			in.Remainder = p.declareRemainder(h, like, func(value ast.Node) ast.Stmt { return p.assignment(s.Lhs, value.(ast.Expr)) })
		}
		p.Initializers = append(p.Initializers, in)
	}
	p.Initializers = append(p.Initializers, inits...)
	p.Info.InitOrder = nil
	p.SSA = prog.CreatePackage(p.Types, append(slices.Clip(p.Syntax), p.added), p.Info, true)
	p.markPostponed()
	for _, in := range p.Initializers {
		p.findCode(in, nil)
		for _, part := range in.Parts {
			p.findCode(part, prog.FuncValue(part.Frames[len(part.Frames)-1].Func))
		}
	}
}

// findCode sets the functions of an initializer, whose code is copied from the original if there is one.
func (p *Package) findCode(in *Initializer, original *ssa.Function) {
	in.Func = p.SSA.Prog.FuncValue(in.object)
	if p.copied[in.Func] = original; in.Remainder != nil {
		p.findCode(in.Remainder.Initializer, original)
		p.findCode(in.Remainder.Operands, original)
	}
}

func isCallOfConstants(info *types.Info, e ast.Expr) bool {
	call, ok := ast.Unparen(e).(*ast.CallExpr)
	return ok && !slices.ContainsFunc(call.Args, func(arg ast.Expr) bool { return info.Types[arg].Value == nil })
}

func (p *Package) initFunctions() []*Initializer {
	var list []*Initializer
	d := newDivider(p.Syntax)
	for i, fn := range d.inits {
		in := &Initializer{Package: p, Pos: fn.Name.Pos(), Symbol: gc.Symbol(p.Path, "init."+strconv.Itoa(i)), object: p.Info.Defs[fn.Name].(*types.Func)}
		if !p.Whole {
			for _, part := range d.parts(p.Unit, p.Types, p.Info, i) {
				in.Parts = append(in.Parts, p.declarePart(in, part))
			}
		}
		list = append(list, in)
	}
	return list
}

func (p *Package) declarePart(whole *Initializer, part part) *Initializer {
	in := &Initializer{Package: p}
	for depth, f := range part.frames {
		in.Frames = append(in.Frames, Frame{
			Symbol: gc.Symbol(p.Path, part.name(depth)), Original: gc.Symbol(p.Path, f.decl.Name.Name),
			Func: p.Info.Defs[f.decl.Name].(*types.Func),
		})
	}
	in.Symbol, in.Frames[0].Original = in.Frames[0].Symbol, whole.Symbol
	last := len(part.frames) - 1
	statements := part.frames[last].statements
	in.Pos = statements[0].Pos()
	if part.isRemainder {
		return in
	}
	in.object = p.addFunction(gosyntax.FileIndex(p.Syntax, in.Pos), part.name(last), in.Pos, statements...)
	if part.hoist != nil {
		in.Remainder = p.declareRemainder(part.hoist, *p.declarePart(whole, part.remainder()), func(s ast.Node) ast.Stmt { return s.(ast.Stmt) })
	}
	return in
}

// Original returns the function from which the code of a part is copied, and any other function itself.
func (p *Package) Original(fn *ssa.Function) *ssa.Function { return cmp.Or(p.copied[fn], fn) }

func (p *Package) assignment(variables []*types.Var, value ast.Expr) ast.Stmt {
	assign := &ast.AssignStmt{Tok: token.ASSIGN, Rhs: []ast.Expr{value}}
	for _, v := range variables {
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
	return ok && !decl.Type.Func.IsValid() && !strings.HasPrefix(fn.Name(), partPrefix)
}
