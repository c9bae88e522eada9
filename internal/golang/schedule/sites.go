package schedule

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// A site is where a function is given to a package-level sync.Once.
type site struct {
	pkg     *source.Package
	pos     token.Pos
	guard   *types.Var
	fn      *ssa.Function       // nil unless it is known, and has no captures
	wrapper *source.Initializer // see [machine.FirstUse]
	lock    memory.Value        // the address of the mutex, if the guard has it at a known place
	sets    []*types.Var        // that the function may write
}

func instructions(fn *ssa.Function) iter.Seq[ssa.Instruction] {
	return func(yield func(ssa.Instruction) bool) {
		for _, block := range fn.Blocks {
			for _, in := range block.Instrs {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// findSites returns, in the order of the source, one for each function that has yet to run, and may.
func (p *planner) findSites() (sites []*site) {
	for _, call := range p.onceCalls {
		sites = append(sites, p.siteOfDo(call))
	}
	for _, pkg := range p.Program.Packages {
		for _, in := range pkg.Initializers {
			if call := p.wrapping(in); call != nil {
				s := &site{pkg: pkg, pos: in.Pos, guard: in.Vars[0], fn: plainFunction(call.Call.Args[0]), wrapper: in}
				if s.fn == nil || p.analysis.Reaches(s.fn) {
					sites = append(sites, s)
				}
			}
		}
	}
	sites = slices.DeleteFunc(sites, func(s *site) bool { return s == nil })
	slices.SortStableFunc(sites, func(a, b *site) int {
		x, y := p.Program.Fset.PositionFor(a.pos, false), p.Program.Fset.PositionFor(b.pos, false)
		return cmp.Or(cmp.Compare(a.pkg.ID, b.pkg.ID), cmp.Compare(x.Filename, y.Filename), cmp.Compare(x.Offset, y.Offset))
	})
	seen := map[token.Pos]bool{}
	return slices.DeleteFunc(sites, func(s *site) bool {
		key := s.pos
		if s.fn != nil {
			key = s.fn.Pos()
		}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func onceCallsIn(fn *ssa.Function) (calls []*ssa.Call) {
	for in := range instructions(fn) {
		if call, ok := in.(*ssa.Call); ok && isOnceDo(call.Call.Value) {
			calls = append(calls, call)
		}
	}
	return calls
}

func isOnceDo(callee ssa.Value) bool {
	fn, ok := callee.(*ssa.Function)
	return ok && fn.Name() == "Do" && fn.String() == "(*sync.Once).Do"
}

func plainFunction(v ssa.Value) *ssa.Function {
	fn, _ := v.(*ssa.Function)
	return fn
}

// wrapping returns the call of sync.OnceFunc, sync.OnceValue or sync.OnceValues that is all of an initializer, or nil.
func (p *planner) wrapping(in *source.Initializer) *ssa.Call {
	if len(in.Vars) != 1 || !gosyntax.MayBe[*types.Signature](in.Vars[0].Type()) { // so most packages need not be translated
		return nil
	}
	blocks := p.Program.Code(in.Func).Blocks
	if len(blocks) != 1 || len(blocks[0].Instrs) != 3 {
		return nil
	}
	store, isStore := blocks[0].Instrs[1].(*ssa.Store)
	call, isCall := blocks[0].Instrs[0].(*ssa.Call)
	if !isStore || !isCall || store.Val != ssa.Value(call) ||
		!slices.Contains([]string{"sync.OnceFunc", "sync.OnceValue", "sync.OnceValues"}, gosyntax.CalleeName(call)) {
		return nil
	}
	return call
}

// siteOfDo returns nil unless the sync.Once is in a package-level variable or behind one, and is still to be used.
func (p *planner) siteOfDo(call *ssa.Call) *site {
	s := &site{pkg: p.Program.DeclaringPackage(call.Parent()), pos: call.Pos(), fn: plainFunction(call.Call.Args[1])}
	base, _ := gosyntax.Enclosing(call.Call.Args[0])
	if load, ok := base.(*ssa.UnOp); ok {
		base = load.X
	}
	global, ok := base.(*ssa.Global)
	if !ok || s.pkg == nil {
		return nil
	}
	s.guard = global.Object().(*types.Var)
	if at, known := p.fixedAddress(call.Call.Args[0]); known {
		once := lower.Elem(call.Call.Args[0].Type()).Underlying().(*types.Struct)
		offset := func(name string) uint64 { return uint64(p.Offset(once, gosyntax.FieldIndex(once, name))) }
		if state, err := p.Memory.Snapshot(p.Variable(s.guard)); err != nil || !state.At(at.Bits+offset(gc.OnceDone), 4).IsNull() {
			return nil
		}
		s.lock = at.Add(offset(gc.OnceMutex))
	}
	return s
}

// fixedAddress returns that of a variable, or of a field of one.
func (p *planner) fixedAddress(v ssa.Value) (memory.Value, bool) {
	switch v := v.(type) {
	case *ssa.Global:
		return p.Variable(v.Object().(*types.Var)).Pointer(), true
	case *ssa.FieldAddr:
		base, ok := p.fixedAddress(v.X)
		return base.Add(uint64(p.Offset(lower.Elem(v.X.Type()).Underlying().(*types.Struct), v.Field))), ok
	}
	return memory.Value{}, false
}

// isOnlyGuarded reports whether a declared function is only called, or given to package sync. A value
// of it that went anywhere else could be asked for its name or its address.
func (p *planner) isOnlyGuarded(s *site) bool {
	obj := s.fn.Object()
	if obj == nil || p.Program.DeclaringPackage(s.fn) != s.pkg || len(s.fn.TypeArgs()) > 0 {
		return false
	}
	for _, pkg := range p.Program.Packages {
		if (pkg == s.pkg || obj.Exported() && slices.Contains(pkg.Imports, s.pkg)) && usesAsValue(pkg, obj) {
			return false
		}
	}
	return true
}

func callsRecover(fn *ssa.Function) bool {
	for in := range instructions(fn) {
		if call, ok := in.(*ssa.Call); ok {
			if builtin, ok := call.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "recover" {
				return true
			}
		}
	}
	return false
}

func usesAsValue(pkg *source.Package, fn types.Object) (found bool) {
	harmless := map[*ast.Ident]bool{}
	for _, file := range pkg.Syntax {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				callee := lastName(node.Fun)
				if obj := pkg.Info.Uses[callee]; obj == fn {
					harmless[callee] = true
				} else if obj != nil && obj.Pkg() != nil && obj.Pkg().Path() == "sync" && (obj.Name() == "Do" || strings.HasPrefix(obj.Name(), "Once")) && len(node.Args) == 1 {
					harmless[lastName(node.Args[0])] = true
				}
			case *ast.Ident:
				found = found || pkg.Info.Uses[node] == fn && !harmless[node]
			}
		}
	}
	return found
}

// lastName returns the f of an expression such as f, x.f or x.f[T], or nil.
func lastName(e ast.Expr) *ast.Ident {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return e.Sel
	case *ast.IndexExpr:
		return lastName(e.X)
	case *ast.IndexListExpr:
		return lastName(e.X)
	}
	return nil
}
