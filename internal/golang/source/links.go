package source

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

// An Exposure says how a variable can change, or be seen, other than through Go code.
type Exposure string

// The exposures.
const (
	Hidden    Exposure = ""
	Linknamed Exposure = "is named by a go:linkname directive"
	Assembled Exposure = "is named by assembly code"
	LinkerSet Exposure = "is set by the linker's -X flag"
	Embedded  Exposure = "is set by a go:embed directive"
)

// links records the references between packages that imports do not show.
type links struct {
	exposed map[types.Object]Exposure
	renamed map[types.Object]string // by a linkname, to this symbol
	bodies  map[string]*types.Func  // by the symbol that a linkname gives them
	aliases map[string][]*types.Var // by symbol
	byPath  map[string]*Package     // by symbol prefix
}

// Exposure returns how a package-level variable or function is visible outside Go code.
func (p *Program) Exposure(obj types.Object) Exposure { return p.exposed[obj] }

// SymbolOf returns the linker's name for a package-level variable or function.
func (p *Program) SymbolOf(obj types.Object) string {
	if name, ok := p.renamed[obj]; ok {
		return name
	}
	return gc.Symbol(obj.Pkg().Path(), obj.Name())
}

// Exposed returns the variables and functions of a package that code other than Go may use.
func (p *Program) Exposed(pkg *Package) []types.Object {
	var list []types.Object
	for _, name := range pkg.Types.Scope().Names() {
		if obj := pkg.Types.Scope().Lookup(name); p.exposed[obj] == Linknamed || p.exposed[obj] == Assembled {
			list = append(list, obj)
		}
	}
	return list
}

// Linked returns the packages whose code a package's own can call through linknames.
func (p *Program) Linked(pkg *Package) (list []*Package) {
	if pkg.IsRuntime() {
		return nil
	}
	for _, obj := range p.Exposed(pkg) {
		if fn, ok := obj.(*types.Func); ok && !hasBody(p.SSA.FuncValue(fn)) {
			if target := p.linkedBody(p.SSA.FuncValue(fn)); target != nil {
				named, _ := p.split(p.SymbolOf(fn)) // a wrapper is declared in none
				list = append(list, cmp.Or(p.DeclaringPackage(target), named))
			}
		}
	}
	return list
}

// Aliases returns the declarations that linknames make one variable with v, and v itself.
func (p *Program) Aliases(v *types.Var) []*types.Var {
	if p.exposed[v] == Hidden {
		return []*types.Var{v}
	}
	return append(slices.Clone(p.aliases[p.SymbolOf(v)]), v)
}

func (p *Program) findLinks() {
	p.links = links{
		exposed: map[types.Object]Exposure{}, renamed: map[types.Object]string{},
		bodies: map[string]*types.Func{}, aliases: map[string][]*types.Var{}, byPath: map[string]*Package{},
	}
	for _, pkg := range p.Packages {
		p.byPath[gc.Symbol(pkg.Path, "")] = pkg
	}
	for _, name := range p.Target.LinkerSet {
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			p.expose(p.lookup(gc.Symbol(name[:dot], name[dot+1:])), LinkerSet)
		}
	}
	for _, pkg := range p.Packages {
		for _, name := range pkg.Assembly {
			p.expose(p.lookup(name), Assembled)
		}
		for _, file := range pkg.Syntax {
			p.readDirectives(pkg, file)
		}
	}
}

func (p *Program) expose(obj types.Object, how Exposure) {
	if obj != nil && p.exposed[obj] != Assembled {
		p.exposed[obj] = how
	}
}

// lookup returns the variable, function or method that has a symbol by default, or nil.
func (p *Program) lookup(symbol string) types.Object {
	obj, _ := p.lookupWithReceiver(symbol)
	return obj
}

// lookupWithReceiver also returns the type that the symbol of a method names, which may only embed the method's own.
func (p *Program) lookupWithReceiver(symbol string) (obj types.Object, receiver types.Type) {
	pkg, member := p.split(symbol)
	if pkg == nil {
		return nil, nil
	}
	name, method, isMethod := strings.Cut(member, ".")
	if obj = pkg.Types.Scope().Lookup(strings.Trim(name, "(*)")); !isMethod || obj == nil {
		return obj, nil
	}
	if receiver = obj.Type(); strings.HasPrefix(name, "(*") {
		receiver = types.NewPointer(receiver)
	}
	obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg.Types, method)
	return obj, receiver
}

// split returns the package that a symbol is named after, or nil, and the rest of the name.
func (p *Program) split(symbol string) (*Package, string) {
	slash := strings.LastIndexByte(symbol, '/') + 1
	end := slash + strings.IndexByte(symbol[slash:], '.') + 1
	return p.byPath[symbol[:end]], symbol[end:]
}

func (p *Program) readDirectives(pkg *Package, file *ast.File) {
	embeds := map[*types.Var][]string{}
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !strings.HasPrefix(comment.Text, "//go:") {
				continue
			}
			directive, rest, _ := strings.Cut(comment.Text, " ") // the compiler ignores one that a tab follows
			switch words := strings.Fields(rest); {
			case gc.IsLinkname(directive) && len(words) > 0:
				p.linkname(pkg.Types.Scope().Lookup(words[0]), words[1:])
			case directive == "//go:embed":
				v := variableAfter(pkg, file, comment.Pos())
				embeds[v] = append(embeds[v], words...)
			}
		}
	}
	for v, patterns := range embeds {
		if v != nil && !pkg.embed(v, patterns) {
			p.expose(v, Embedded)
		}
	}
}

func (p *Program) linkname(local types.Object, remote []string) {
	p.expose(local, Linknamed)
	if local == nil || len(remote) == 0 {
		return
	}
	p.renamed[local] = remote[0]
	for _, obj := range []types.Object{local, p.lookup(remote[0])} {
		p.expose(obj, Linknamed)
		if v, ok := obj.(*types.Var); ok {
			p.aliases[remote[0]] = append(p.aliases[remote[0]], v)
		}
	}
	if fn, ok := local.(*types.Func); ok && hasBody(p.SSA.FuncValue(fn)) {
		p.bodies[remote[0]] = fn
	}
}

// MayBeForeign reports whether a function is declared without a body, outside the standard library.
func (p *Program) MayBeForeign(fn *ssa.Function) bool {
	pkg := p.DeclaringPackage(fn)
	return pkg != nil && !pkg.Standard && fn.Parent() == nil && !hasBody(fn)
}

func hasBody(fn *ssa.Function) bool {
	if fn == nil {
		return false
	}
	decl, ok := fn.Syntax().(*ast.FuncDecl)
	return ok && (decl.Body != nil || isWaiting(fn))
}

// linkedBody returns the Go function that a declaration without a body stands for, or nil.
func (p *Program) linkedBody(fn *ssa.Function) *ssa.Function {
	if fn.Blocks != nil || fn.Pkg == nil || fn.Object() == nil || fn.Signature.Recv() != nil {
		return nil
	}
	symbol := p.SymbolOf(fn.Object())
	if pushed := p.bodies[symbol]; pushed != nil {
		return p.SSA.FuncValue(pushed)
	}
	obj, receiver := p.lookupWithReceiver(symbol)
	target, ok := obj.(*types.Func)
	if !ok {
		return nil
	}
	code := p.SSA.FuncValue(target)
	if receiver != nil {
		code = p.Method(receiver, target)
	}
	if isWrapper := code != nil && code.Pkg == nil; !isWrapper && !hasBody(code) {
		return nil
	}
	return code
}
