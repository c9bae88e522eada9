package source

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// A postponed is the body of a function that is checked and translated only if [Program.Code] is asked for it.
// A link that has summaries of the code that is left for run time needs few.
//
// Until then the function's declaration has no body, and its blocks are one that is nil: it is seen to have
// code, and whatever reads that without asking fails at once.
type postponed struct {
	file int
	body *ast.BlockStmt
}

// postpone takes away the body of each [File.Postponed].
func (p *Package) postpone() {
	p.postponed = map[*ast.FuncDecl]postponed{}
	for i, file := range p.Syntax {
		offsets := p.Files[i].Postponed
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && len(offsets) > 0 && int(fn.Name.Pos()-file.FileStart) == offsets[0] {
				p.postponed[fn], fn.Body, offsets = postponed{i, fn.Body}, nil, offsets[1:]
			}
		}
	}
}

func (p *Package) markPostponed() {
	for decl := range p.postponed {
		p.SSA.Prog.FuncValue(p.Info.Defs[decl.Name].(*types.Func)).Blocks = []*ssa.BasicBlock{nil}
	}
}

func isWaiting(fn *ssa.Function) bool { return len(fn.Blocks) == 1 && fn.Blocks[0] == nil }

// IsPostponed reports whether a function is one of [File.Postponed], whether or not its code has been needed since.
func (p *Program) IsPostponed(fn *ssa.Function) bool {
	decl, ok := fn.Syntax().(*ast.FuncDecl)
	return ok && fn.Pkg != nil && p.byTypes[fn.Pkg.Pkg].postponed[decl].body != nil
}

func (p *Package) textOf(file int, node ast.Node) []byte {
	start := p.Syntax[file].FileStart
	return p.Files[file].Text[node.Pos()-start : node.End()-start]
}

// resume gives a function its code, once its package is built. Package ssa builds a package only as a whole, so
// the code is that of a twin in a package of its own; see [Program.Holder].
func (p *Program) resume(fn *ssa.Function) {
	pkg, decl := p.DeclaringPackage(fn), fn.Syntax().(*ast.FuncDecl)
	later := pkg.postponed[decl]
	decl.Body = later.body
	copied, file := *decl, *pkg.Syntax[later.file]
	copied.Name = &ast.Ident{NamePos: decl.Name.NamePos, Name: "_"} // which declares nothing
	file.Decls = []ast.Decl{pkg.importsIn(later.file, decl), &copied}
	err := pkg.checkFiles([]*ast.File{&file}, p.Sizes, func(id string) (*types.Package, error) { return p.byID[id].Types, nil })
	if err != nil {
		panic(err) // it has passed when it was compiled
	}
	// The checker has declared the parameters and results anew, and those are the ones that the body names.
	fn.Signature = pkg.Info.Defs[copied.Name].(*types.Func).Signature()
	apart := types.NewPackage(pkg.Types.Path(), pkg.Types.Name())
	object := types.NewFunc(fn.Pos(), apart, fn.Name(), fn.Signature)
	pkg.Info.Defs[copied.Name] = object
	own := p.SSA.CreatePackage(apart, []*ast.File{&file}, pkg.Info, false)
	twin := p.SSA.FuncValue(object)
	twin.Pkg, p.originals[twin] = fn.Pkg, fn
	own.Build()
	fn.Params, fn.Locals, fn.Blocks, fn.Recover, fn.AnonFuncs = twin.Params, twin.Locals, twin.Blocks, twin.Recover, twin.AnonFuncs
}

// importsIn returns those of a file's imports that some of its code may use.
func (p *Package) importsIn(file int, code ast.Node) *ast.GenDecl {
	imports, text := &ast.GenDecl{Tok: token.IMPORT}, p.textOf(file, code)
	for _, spec := range p.Syntax[file].Imports {
		if name := p.Info.PkgNameOf(spec).Name(); name == "." || bytes.Contains(text, []byte(name)) {
			imports.Specs = append(imports.Specs, spec)
		}
	}
	return imports
}

// Holder returns the function that has an instruction or a closure. For a postponed function their own
// Parent methods give a twin, which looks the same but is not the one that code mentions.
func (p *Program) Holder(part interface{ Parent() *ssa.Function }) *ssa.Function {
	if original := p.originals[part.Parent()]; original != nil {
		return original
	}
	return part.Parent()
}

// Outermost returns the function that has a closure at any depth, and any other function itself.
func (p *Program) Outermost(fn *ssa.Function) *ssa.Function {
	for fn.Parent() != nil {
		fn = p.Holder(fn)
	}
	return fn
}
