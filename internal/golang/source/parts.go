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
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A part is a run of statements from an init function, or from a function that it calls, that
// shares no local name with the others. The parts of a function, run in order, do what it does.
type part struct {
	// frames lead from the init function to the statements. Each but the last has one statement,
	// which calls the function of the next.
	frames []frame
	// init and index number the init function in its package, and the part in that function.
	init, index int
	hoist       *hoist // if it is one statement that has one
	isRemainder bool   // it stands for what that leaves
}

// A frame is some statements of one function.
type frame struct {
	decl       *ast.FuncDecl
	statements []ast.Stmt
}

// maxParts bounds the functions that one init function adds to its package.
const maxParts = 200

// A divider finds the parts of a package's init functions.
type divider struct {
	files   []*ast.File
	inits   []*ast.FuncDecl
	helpers map[*ast.CallExpr]*ast.FuncDecl // by their only call, which is a statement of an init function or a helper
	counted map[string]bool                 // the names whose mentions decide that
}

func newDivider(files []*ast.File) *divider {
	d := &divider{files: files, helpers: map[*ast.CallExpr]*ast.FuncDecl{}, counted: map[string]bool{}}
	candidates := map[string]*ast.FuncDecl{}
	for _, file := range files {
		for _, decl := range file.Decls {
			switch fn, ok := decl.(*ast.FuncDecl); {
			case !ok || fn.Recv != nil || fn.Body == nil || fn.Type.TypeParams != nil || fn.Type.Params.NumFields()+fn.Type.Results.NumFields() > 0:
			case fn.Name.Name == "init":
				d.inits = append(d.inits, fn)
			case !fn.Name.IsExported() && fn.Name.Name != "main":
				candidates[fn.Name.Name] = fn
			}
		}
	}
	if len(d.inits) > 0 {
		d.findHelpers(candidates)
	}
	return d
}

func (d *divider) findHelpers(candidates map[string]*ast.FuncDecl) {
	mentions := map[string]int{}
	for _, file := range d.files {
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.Ident); ok && candidates[name.Name] != nil {
				mentions[name.Name]++
			}
		}
	}
	graph.Walk(d.inits, func(fn *ast.FuncDecl, visit func(*ast.FuncDecl)) {
		for _, s := range fn.Body.List {
			call := callIn(s)
			if call == nil {
				continue
			}
			name, ok := call.Fun.(*ast.Ident)
			if !ok || candidates[name.Name] == nil {
				continue
			}
			if d.counted[name.Name] = true; mentions[name.Name] == 2 { // the declaration and this call
				d.helpers[call] = candidates[name.Name]
				visit(d.helpers[call])
			}
		}
	})
}

// callIn returns the call that a statement consists of, or nil.
func callIn(s ast.Stmt) (call *ast.CallExpr) {
	if statement, ok := s.(*ast.ExprStmt); ok {
		call, _ = statement.X.(*ast.CallExpr)
	}
	return call
}

// parts returns nil if an init function cannot be divided.
func (d *divider) parts(u *Unit, pkg *types.Package, info *types.Info, init int) []part {
	list := d.divide(info, d.inits[init], nil)
	if len(list) > maxParts {
		return nil
	}
	for i := range list {
		p, last := &list[i], len(list[i].frames)-1
		if p.init, p.index = init, i; len(p.frames[last].statements) == 1 && !u.Standard {
			p.hoist = findHoist(pkg, info, d.files, p.frames[last].statements[0], p.remainder().name(last))
		}
	}
	if len(list) == 1 && list[0].hoist == nil {
		return nil
	}
	return list
}

func (p part) remainder() part {
	p.isRemainder = true
	return p
}

func (d *divider) divide(info *types.Info, fn *ast.FuncDecl, callers []frame) (list []part) {
	if fn.Body == nil || !d.canCopy(fn) {
		return nil
	}
	for _, statements := range independentRuns(info, fn.Body.List) {
		frames := append(slices.Clip(callers), frame{fn, statements})
		var inner []part
		if helper := d.helpers[callIn(statements[0])]; helper != nil && len(statements) == 1 {
			inner = d.divide(info, helper, frames)
		}
		if len(inner) < 2 {
			inner = []part{{frames: frames}}
		}
		list = append(list, inner...)
	}
	return list
}

// canCopy reports whether a copy of a function's statements would compile to the same code. It
// would lack the directives, and each type that it declares would be another type.
func (d *divider) canCopy(fn *ast.FuncDecl) bool {
	start := fn.Pos()
	if fn.Doc != nil {
		start = fn.Doc.Pos()
	}
	comments := d.files[gosyntax.FileIndex(d.files, fn.Pos())].Comments
	first, _ := slices.BinarySearchFunc(comments, start, func(g *ast.CommentGroup, pos token.Pos) int { return cmp.Compare(g.Pos(), pos) })
	for _, group := range comments[first:] {
		if group.Pos() >= fn.End() {
			break
		}
		if slices.ContainsFunc(group.List, isDirective) {
			return false
		}
	}
	for node := range ast.Preorder(fn.Body) {
		if _, ok := node.(*ast.TypeSpec); ok {
			return false
		}
	}
	return true
}

func isDirective(c *ast.Comment) bool {
	return strings.HasPrefix(c.Text, "//go:") || strings.HasPrefix(c.Text[len("//"):], "line ")
}

// independentRuns cuts a function's body wherever no variable, constant or label is named on both
// sides, and no return or defer statement has come before.
func independentRuns(info *types.Info, body []ast.Stmt) (runs [][]ast.Stmt) {
	tiedTo := make([]int, len(body)) // the last statement that must be in the same run
	first := map[types.Object]int{}
	for i, s := range body {
		tiedTo[i] = i
		for node := range ast.Preorder(s) {
			name, ok := node.(*ast.Ident)
			if !ok {
				continue
			}
			if obj := info.ObjectOf(name); obj != nil && body[0].Pos() <= obj.Pos() && obj.Pos() < body[len(body)-1].End() {
				if _, seen := first[obj]; !seen {
					first[obj] = i
				}
				tiedTo[first[obj]] = max(tiedTo[first[obj]], i)
			}
		}
		if affectsExit(s) {
			tiedTo[i] = len(body) - 1
		}
	}
	start, end := 0, 0
	for i := range body {
		if end = max(end, tiedTo[i]); end == i {
			runs, start = append(runs, body[start:i+1]), i+1
		}
	}
	return runs
}

// affectsExit reports whether a statement may return from its function, or defer a call to then.
func affectsExit(s ast.Stmt) (found bool) {
	ast.Inspect(s, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt, *ast.DeferStmt:
			found = true
		}
		return true
	})
	return found
}

const partPrefix = "init_part_"

// name returns that of the function which stands for one of the part's frames.
func (p part) name(depth int) string {
	name := fmt.Sprintf("%s%d_%d_%d_globalopt", partPrefix, p.init, p.index, depth)
	if p.isRemainder {
		return remainderName(name)
	}
	return name
}

// CanRunInParts reports whether the parts of an init function are sure to compute what it does. A
// compiler that fuses products with sums may do so across statements. And the functions that the
// parts stand for give them their names, which nothing may then use to reach the originals.
func (p *Program) CanRunInParts(in *Initializer) bool {
	for _, part := range in.Parts {
		for _, f := range part.Frames {
			if p.Exposure(f.Func) != Hidden {
				return false
			}
		}
	}
	return len(in.Parts) > 0 && !p.MayFuse(in) && !p.InlinesMoreApart(in)
}

// MayFuse reports whether the compiler may fuse a product with a sum anywhere in an initializer's own code.
func (p *Program) MayFuse(in *Initializer) bool { return p.Target.Fuses && p.mayHoldProduct(in.Func) }

// mayHoldProduct reports whether fn, with all that may be inlined into it, multiplies or divides floats.
func (p *Program) mayHoldProduct(fn *ssa.Function) (found bool) {
	graph.Walk([]*ssa.Function{fn}, func(fn *ssa.Function, visit func(*ssa.Function)) {
		for v := range values(p.Code(fn)) {
			if op, ok := v.(*ssa.BinOp); ok && (op.Op == token.MUL || op.Op == token.QUO) {
				found = found || op.Type().Underlying().(*types.Basic).Info()&types.IsInteger == 0
			}
			for _, operand := range v.(ssa.Instruction).Operands(nil) {
				if callee, ok := (*operand).(*ssa.Function); ok && p.MayInline(p.Code(callee)) {
					visit(callee)
				}
			}
		}
	})
	return found
}

// MayInline reports whether gc may inline a function of any package.
func (p *Program) MayInline(fn *ssa.Function) bool {
	p.build(fn)
	pkg := p.DeclaringPackage(fn)
	return fn.Blocks != nil && (pkg == nil || pkg.MayInline(fn))
}
