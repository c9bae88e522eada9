package prune

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// mentions finds the symbols that a package's code needs, and numbers them.
type mentions struct {
	info    *types.Info
	scope   *types.Scope
	tells   func(*ast.Ident) bool
	symbols *[]string
	numbers map[types.Object]int32
}

func newMentions(pkg *source.Package, symbols *[]string) *mentions {
	return &mentions{info: pkg.Info, scope: pkg.Types.Scope(), tells: pkg.Telling(), symbols: symbols, numbers: map[types.Object]int32{}}
}

// symbol returns the number of a package's member or of a method.
func (m *mentions) symbol(obj types.Object) int32 {
	if _, ok := m.numbers[obj]; !ok {
		m.numbers[obj], *m.symbols = int32(len(*m.symbols)), append(*m.symbols, symbolOf(obj))
	}
	return m.numbers[obj]
}

func symbolOf(obj types.Object) string {
	fn, ok := obj.(*types.Func)
	if !ok || fn.Signature().Recv() == nil {
		return gc.Symbol(obj.Pkg().Path(), obj.Name())
	}
	receiver := types.Unalias(fn.Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	if named, ok := receiver.(*types.Named); ok && !types.IsInterface(named) {
		return symbolOf(named.Obj()) + "." + fn.Name()
	}
	return "." + fn.Name()
}

// A finding is what some code needs.
type finding struct {
	uses, values []int32
	localTypes   int32
	telling      bool // see [source.Package.Telling]
}

type finder struct {
	*mentions
	finding
	elided   map[*ast.CompositeLit]bool
	needs    map[int32]bool
	types    map[types.Type]bool
	uncalled map[int32]int
}

// in counts the type of every expression as used, since any value may be put in an interface.
func (m *mentions) in(root ast.Node, elided map[*ast.CompositeLit]bool) finding {
	f := &finder{mentions: m, elided: elided, needs: map[int32]bool{}, types: map[types.Type]bool{}, uncalled: map[int32]int{}}
	ast.PreorderStack(root, nil, f.visit)
	maps.DeleteFunc(f.uncalled, func(_ int32, count int) bool { return count == 0 })
	f.uses, f.values = slices.Sorted(maps.Keys(f.needs)), slices.Sorted(maps.Keys(f.uncalled))
	return f.finding
}

func (f *finder) visit(node ast.Node, stack []ast.Node) bool {
	if e, ok := node.(ast.Expr); ok {
		f.addType(f.info.TypeOf(e))
	}
	switch node := node.(type) {
	case *ast.Ident:
		f.addObject(f.info.Uses[node])
		f.count(f.info.Uses[node], 1)
		for argument := range f.info.Instances[node].TypeArgs.Types() {
			f.addType(argument)
		}
		f.telling = f.telling || f.tells(node)
	case *ast.ValueSpec:
		if len(stack) > 1 && stack[len(stack)-1].(*ast.GenDecl).Tok == token.CONST {
			f.addHidden(node)
		}
	case *ast.CallExpr:
		f.count(gosyntax.Named(f.info, node.Fun), -1)
	case *ast.TypeSpec:
		if len(stack) > 1 && !node.Assign.IsValid() {
			f.localTypes++
		}
	case *ast.CompositeLit:
		if f.elided[node] && node.Type != nil {
			ast.PreorderStack(node.Type, stack, f.visit)
		}
		return !f.elided[node]
	}
	return true
}

// addHidden adds what the names of local constants hide. A value that is repeated may mean that
// at first, and the checker records only what it means last.
func (f *finder) addHidden(constants *ast.ValueSpec) {
	if scope := f.scope.Innermost(constants.Pos()); scope != nil {
		for _, name := range constants.Names {
			_, hidden := scope.LookupParent(name.Name, constants.Pos())
			f.addObject(hidden)
		}
	}
}

// count adds to the mentions other than calls of a function, if it is one that a sync.Once could guard.
func (f *finder) count(obj types.Object, n int) {
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() == nil && fn.Signature().Params().Len() == 0 {
		f.uncalled[f.symbol(fn)] += n
	}
}

func (f *finder) addObject(obj types.Object) {
	if fn, ok := obj.(*types.Func); ok {
		f.needs[f.symbol(fn.Origin())] = true
	} else if obj != nil && obj.Pkg() != nil && obj.Pkg().Scope().Lookup(obj.Name()) == obj {
		f.needs[f.symbol(obj)] = true
	}
}

func (f *finder) addType(t types.Type) {
	if _, isBasic := t.(*types.Basic); isBasic || t == nil || f.types[t] {
		return
	}
	f.types[t] = true
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		f.addObject(t.Obj())
		for argument := range t.TypeArgs().Types() {
			f.addType(argument)
		}
	case *types.Struct:
		for field := range t.Fields() {
			if f.addType(field.Type()); field.Embedded() {
				f.addPromoted(field.Type())
			}
		}
	case *types.Signature:
		f.addType(t.Params())
		f.addType(t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			f.addType(v.Type())
		}
	case *types.Map:
		f.addType(t.Key())
		f.addType(t.Elem())
	case interface{ Elem() types.Type }:
		f.addType(t.Elem())
	}
}

// addPromoted adds the signatures that a struct has from an embedded interface. Reflection can call
// those methods, though no code mentions them.
func (f *finder) addPromoted(embedded types.Type) {
	if t, ok := embedded.Underlying().(*types.Interface); ok {
		for m := range t.Methods() {
			if m.Exported() {
				f.addType(m.Type())
			}
		}
	}
}
