package source

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A Program is a set of packages that is closed under imports.
type Program struct {
	Target   Target
	Sizes    types.Sizes
	Fset     *token.FileSet
	SSA      *ssa.Program
	Packages []*Package // in the order of the units
	// AsksForNames says that code outside the standard library can learn the names of functions.
	AsksForNames bool

	byID      map[string]*Package
	byTypes   map[*types.Package]*Package
	hollow    map[token.Pos]bool
	callers   map[*ssa.Function]*caller
	originals map[*ssa.Function]*ssa.Function // by their twins; see [Program.Holder]
	links
}

// A Package is a type-checked unit.
type Package struct {
	*Unit
	Fset    *token.FileSet
	Types   *types.Package
	Info    *types.Info
	Syntax  []*ast.File
	SSA     *ssa.Package
	Imports []*Package
	// Initializers is the work done at start-up, in order.
	Initializers []*Initializer
	// Static has the initial values that the compiler lays out as data.
	Static map[*types.Var]ast.Expr
	// FileSystems has the files of each variable of type embed.FS.
	FileSystems map[*types.Var][]File
	// UnderRuntime says that the runtime imports the package, and may use it at any moment.
	UnderRuntime bool

	added     *ast.File // has the variables of the remainders
	postponed map[*ast.FuncDecl]postponed
	literals  map[ast.Node]*ssa.Function
	copied    map[*ssa.Function]*ssa.Function // for the function of each part, the one that has its statements
	locals    map[types.Object]int            // see [Package.localTypes]
	holders   []*types.Func                   // of the function literals in static values
	setter    *caller                         // see [Package.callerOfVariables]
	checked   chan struct{}
	err       error
}

// An Initializer is a piece of start-up work: the setting of variables, an init function, or a part of one.
type Initializer struct {
	Package *Package
	Vars    []*types.Var // that it sets; none for an init function
	Pos     token.Pos
	Symbol  string // of its compiled code
	Func    *ssa.Function
	// CallOfConstants says that the value is a call such as errors.New("…").
	CallOfConstants bool
	// NumbersTypes says that the value declares a type, and may use it as a type argument. There gc
	// spells it with a number, which is another in the copy that [Split] makes.
	NumbersTypes bool
	// Parts can run in place of an init function, in this order; see [Program.CanRunInParts].
	Parts []*Initializer
	// Frames are the compiled functions of a part, each of which calls the next.
	Frames []Frame
	// Remainder can run in its place, or is nil.
	Remainder *Remainder

	object *types.Func
}

// A Frame is a function that [Split] adds for some statements of another.
type Frame struct {
	Symbol   string
	Func     *types.Func // the other function
	Original string      // and its symbol
}

// Name returns the names of the variables, or "init".
func (in *Initializer) Name() string {
	if in.Vars == nil {
		return "init"
	}
	names := make([]string, len(in.Vars))
	for i, v := range in.Vars {
		names[i] = v.Name()
	}
	return strings.Join(names, ", ")
}

// Load type-checks the units, which must include all that they import. SSA code is built later,
// on first use.
func Load(units []*Unit, target Target) (*Program, error) {
	p := &Program{
		Target: target, Sizes: target.Sizes(), Fset: token.NewFileSet(), byID: map[string]*Package{},
		byTypes: map[*types.Package]*Package{}, hollow: map[token.Pos]bool{}, callers: map[*ssa.Function]*caller{},
		originals: map[*ssa.Function]*ssa.Function{},
	}
	if p.Sizes == nil {
		return nil, fmt.Errorf("unknown architecture %q", target.Arch)
	}
	for _, u := range units {
		p.byID[u.ID] = &Package{Unit: u, Fset: p.Fset, checked: make(chan struct{})}
		p.Packages = append(p.Packages, p.byID[u.ID])
	}
	var group sync.WaitGroup
	for _, pkg := range p.Packages {
		group.Go(func() {
			defer close(pkg.checked)
			pkg.err = pkg.check(p.Sizes, func(id string) (*types.Package, error) {
				dep := p.byID[id]
				if dep == nil {
					return nil, errNotInProgram
				}
				<-dep.checked
				pkg.Imports = append(pkg.Imports, dep)
				return dep.Types, dep.err
			})
		})
	}
	group.Wait()
	p.SSA = ssa.NewProgram(p.Fset, ssa.InstantiateGenerics)
	p.SSA.CreatePackage(types.Unsafe, nil, nil, true)
	for _, pkg := range p.Packages {
		if pkg.err != nil {
			return nil, target.Explain(pkg.err)
		}
		p.byTypes[pkg.Types] = pkg
		p.noteHollow(pkg)
		pkg.declare(p.SSA)
		p.AsksForNames = p.AsksForNames || !pkg.Standard && pkg.AsksForNames()
	}
	if runtime := p.byID["runtime"]; runtime != nil {
		for pkg := range graph.Reach([]*Package{runtime}, func(pkg *Package) []*Package { return pkg.Imports }) {
			pkg.UnderRuntime = true
		}
	}
	p.findLinks()
	return p, nil
}

// Package returns the one that has an ID, or nil.
func (p *Program) Package(id string) *Package { return p.byID[id] }

// PackageOf returns the package of an object, or nil if it is predeclared.
func (p *Program) PackageOf(obj types.Object) *Package { return p.byTypes[obj.Pkg()] }

// DeclaringPackage returns the package whose source has fn, or nil for a wrapper that has none.
func (p *Program) DeclaringPackage(fn *ssa.Function) *Package {
	fn = p.Outermost(fn)
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	if fn.Pkg == nil {
		return nil
	}
	return p.byTypes[fn.Pkg.Pkg]
}

// Code returns the function whose blocks run when fn is called, which is another if fn is only a
// linkname. It has no blocks if it is written in assembly or belongs to the runtime.
func (p *Program) Code(fn *ssa.Function) *ssa.Function {
	p.build(fn)
	p.checkWhole(fn)
	target := p.linkedBody(fn)
	if target == nil {
		return fn
	}
	p.build(target)
	return target
}

func (p *Program) build(fn *ssa.Function) {
	if fn.Pkg != nil {
		fn.Pkg.Build()
	}
	if isWaiting(fn) {
		p.resume(fn)
	}
}

// Mentions yields the functions that fn names, with repeats, or the one that a linkname makes it stand for.
func (p *Program) Mentions(fn *ssa.Function) iter.Seq[*ssa.Function] {
	return func(yield func(*ssa.Function) bool) {
		if code := p.Code(fn); code != fn && !yield(code) {
			return
		}
		var buffer [8]*ssa.Value
		for _, block := range fn.Blocks {
			for _, in := range block.Instrs {
				for _, operand := range in.Operands(buffer[:0]) {
					if mentioned, ok := (*operand).(*ssa.Function); ok && !yield(mentioned) {
						return
					}
				}
			}
		}
	}
}

// StaysInLibrary reports whether all the code that the compiler can inline with fn is the standard library's.
func (p *Program) StaysInLibrary(fn *ssa.Function) bool {
	pkg := p.DeclaringPackage(fn)
	return pkg != nil && pkg.Standard && len(fn.TypeArgs()) == 0 && (fn.Parent() != nil || hasBody(fn))
}

// RuntimeType returns a type of package runtime, or nil if the program does not have that package.
func (p *Program) RuntimeType(name string) types.Type {
	if runtime := p.byPath[gc.Symbol("runtime", "")]; runtime != nil {
		return runtime.Types.Scope().Lookup(name).Type()
	}
	return nil
}

// Global returns the SSA form of a package-level variable.
func (p *Program) Global(v *types.Var) *ssa.Global {
	return p.PackageOf(v).SSA.Var(v.Name())
}

// Method returns the implementation of an interface's method for a concrete type, or nil.
func (p *Program) Method(t types.Type, m *types.Func) *ssa.Function {
	if selection := p.SSA.MethodSets.MethodSet(t).Lookup(m.Pkg(), m.Name()); selection != nil {
		return p.SSA.MethodValue(selection)
	}
	return nil
}
