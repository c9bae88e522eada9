package source

import (
	"go/ast"
	"go/token"
	"go/types"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A Route is the calls that have led to a function which gc may inline. It starts at one that gc does not.
type Route []Stop

// A Stop is one function on a route.
type Stop struct {
	Package string // its ID
	Name    string // as in its symbol: "f", "(*T).m", "init.0", or "init" for the values of variables
	// It has Calls calls of the next function, of which the route takes the one with Index, in gc's order.
	// Calls is 0 if gc may inline more calls than that under the same name.
	Index, Calls int
}

// longestRoute ends the search in a function that calls itself.
const longestRoute = 8

// A caller is a function as gc has it, which may be several in SSA form.
type caller struct {
	stop    Stop
	object  *types.Func // nil if no code can call it
	inlined bool        // or may be
	index   map[token.Pos]int
	callees map[token.Pos]*types.Func
	counts  map[*types.Func]int
	// These may lead gc to further calls.
	indirect []*types.Signature
	named    map[string]int // the calls of functions and methods, by name
	loops    bool           // over a function, whose body is inlined apart and again, or with calls in targets, which gc takes late
}

func (c *caller) count(callee *types.Func) int {
	// A method expression has the receiver among its parameters, so only results are compared.
	mayCall := func(sig *types.Signature) bool { return types.Identical(sig.Results(), callee.Signature().Results()) }
	if c.loops || c.named[callee.Name()] != c.counts[callee] || slices.ContainsFunc(c.indirect, mayCall) {
		return 0
	}
	return c.counts[callee]
}

// NamesCopies reports whether the program can tell one inlined copy of a function literal from another.
func (p *Program) NamesCopies() bool { return p.AsksForNames && p.Target.NamesInlinedClosures() }

// NeedsRoute reports whether the name of a closure depends on the [Route] by which it is made.
func (p *Program) NeedsRoute(closure *ssa.Function) bool {
	if _, isLiteral := closure.Syntax().(*ast.FuncLit); !isLiteral || !p.NamesCopies() {
		return false
	}
	c := p.callerOf(p.Holder(closure))
	return c != nil && c.inlined
}

// MayInlineLate reports whether gc may have to inline other calls before it finds the target of one
// that leads from an initializer to the copy of a closure. The copy's name lists the functions on the way.
func (p *Program) MayInlineLate(in *Initializer, closure string) (found bool) {
	isListed := func(fn types.Object) bool { return strings.Contains(closure, "."+fn.Name()) }
	graph.Walk([]*ssa.Function{in.Func}, func(fn *ssa.Function, visit func(*ssa.Function)) {
		for v := range values(p.Code(fn)) {
			call, ok := v.(*ssa.Call)
			if !ok {
				continue
			}
			switch callee := call.Call.StaticCallee(); {
			case call.Call.IsInvoke():
				found = found || isListed(call.Call.Method)
			case callee == nil:
				found = found || mayBeResolved(call.Call.Value)
			case callee.Object() == nil || isListed(callee.Object()):
				visit(callee)
			}
		}
	})
	return found
}

// mayBeResolved reports whether inlining may show which function a value is.
func mayBeResolved(callee ssa.Value) bool {
	switch callee := callee.(type) {
	case *ssa.Builtin:
		return false
	case *ssa.UnOp:
		_, isGlobal := callee.X.(*ssa.Global)
		return !isGlobal
	}
	return true
}

// RouteOf returns the route of a stack: its functions from the innermost, each with the opening
// parenthesis of the call that it is in. It returns nil if gc might inline a call that is not known here.
func (p *Program) RouteOf(stack iter.Seq2[*ssa.Function, token.Pos]) (route Route) {
	var callee *types.Func
	for fn, call := range stack {
		c := p.callerOf(fn)
		if c == nil || len(route) == longestRoute || callee != nil && c.callees[call] != callee {
			return nil
		}
		stop := c.stop
		if callee != nil {
			stop.Index, stop.Calls = c.index[call], c.count(callee)
		}
		if route, callee = slices.Insert(route, 0, stop), c.object; !c.inlined {
			return route
		}
	}
	return nil
}

// callerOf returns nil for closures, wrappers, generic code, and code whose calls a profile tells apart.
func (p *Program) callerOf(fn *ssa.Function) *caller {
	c, known := p.callers[fn]
	if known || fn == nil || fn.Parent() != nil || fn.Synthetic != "" || len(fn.TypeArgs()) > 0 {
		return c
	}
	switch pkg := p.DeclaringPackage(fn); {
	case pkg.Profiled:
	case pkg.Original(fn) != fn:
		c = p.callerOf(pkg.Original(fn))
	case IsSynthetic(fn):
		c = pkg.callerOfVariables()
	default:
		p.build(fn)
		c = pkg.newCaller(LocalName(fn), fn)
		if object := fn.Object().(*types.Func); fn.Blocks != nil && !strings.HasPrefix(fn.Name(), "init#") {
			c.object, c.inlined = object, pkg.MayInline(fn)
		}
	}
	p.callers[fn] = c
	return c
}

func (p *Package) callerOfVariables() *caller {
	if p.setter == nil {
		var functions []*ssa.Function
		for _, in := range p.Initializers {
			if in.Vars != nil {
				functions = append(functions, in.Func)
			}
		}
		p.setter = p.newCaller("init", functions...)
	}
	return p.setter
}

// newCaller numbers the calls in some functions, each after those in its arguments.
func (p *Package) newCaller(name string, functions ...*ssa.Function) *caller {
	c := &caller{
		stop:  Stop{Package: p.ID, Name: name},
		index: map[token.Pos]int{}, callees: map[token.Pos]*types.Func{}, counts: map[*types.Func]int{}, named: map[string]int{},
	}
	for _, fn := range functions {
		var calls []*ast.CallExpr
		ast.Inspect(fn.Syntax(), func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncLit:
				return false
			case *ast.RangeStmt:
				calling := func(target ast.Expr) bool { return target != nil && hasEffects(p.Info, target) }
				c.loops = c.loops || gosyntax.RangesOverFunction(p.Info, node) || calling(node.Key) || calling(node.Value)
			case *ast.CallExpr:
				calls = append(calls, node)
			}
			return true
		})
		slices.SortFunc(calls, func(a, b *ast.CallExpr) int { return int(a.Rparen - b.Rparen) })
		for _, call := range calls {
			c.add(p.Info, call)
		}
	}
	return c
}

func (c *caller) add(info *types.Info, call *ast.CallExpr) {
	_, isLiteral := ast.Unparen(call.Fun).(*ast.FuncLit)
	if callee, ok := typeutil.Callee(info, call).(*types.Func); ok { // an interface's method counts only by its name
		c.index[call.Lparen], c.callees[call.Lparen] = c.counts[callee], callee
		c.counts[callee]++
		c.named[callee.Name()]++
	} else if fun := info.Types[call.Fun]; fun.IsValue() && !isLiteral {
		c.indirect = append(c.indirect, fun.Type.Underlying().(*types.Signature))
	}
}

// LocalName returns the symbol of a function that is not generic, without its package.
func LocalName(fn *ssa.Function) string {
	if IsSynthetic(fn) {
		return "init"
	}
	if number, ok := strings.CutPrefix(fn.Name(), "init#"); ok { // SSA form counts them from 1
		i, _ := strconv.Atoi(number)
		return "init." + strconv.Itoa(i-1)
	}
	if fn.Signature.Recv() == nil {
		return fn.Name()
	}
	receiver := types.Unalias(fn.Signature.Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		return "(*" + types.Unalias(pointer.Elem()).(*types.Named).Obj().Name() + ")." + fn.Name()
	}
	return receiver.(*types.Named).Obj().Name() + "." + fn.Name()
}
