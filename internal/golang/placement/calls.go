package placement

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A callee is what a call may run: one function, the methods of a name and a signature, or the
// function values of a signature.
type callee struct {
	parameters []*node // with the receiver only if it is one function
	results    []*node
}

func (g *flowGraph) named(fn *ssa.Function) *callee { return ensure(g.functions, fn) }

func (g *flowGraph) method(m types.Object, t types.Type) *callee { return g.shape(t).callee(m.Id()) }

func (g *flowGraph) funcValue(t types.Type) *callee { return g.shape(t).callee("") }

func (s *shape) callee(id string) *callee {
	if s.callees == nil {
		s.callees = map[string]*callee{}
	}
	return ensure(s.callees, id)
}

func (g *flowGraph) calleeOf(call *ssa.CallCommon) *callee {
	if fn, ok := call.Value.(*ssa.Function); ok {
		return g.named(fn)
	} else if call.IsInvoke() {
		return g.method(call.Method, call.Signature())
	}
	return g.funcValue(call.Value.Type())
}

func (c *callee) parameter(index int) *node { return nodeAt(&c.parameters, index) }

func (c *callee) result(index int) *node { return nodeAt(&c.results, index) }

func nodeAt(list *[]*node, index int) *node {
	for len(*list) <= index {
		*list = append(*list, nil)
	}
	if (*list)[index] == nil {
		(*list)[index] = &node{}
	}
	return (*list)[index]
}

// connect links a function to the calls that may run it.
func (g *flowGraph) connect(fn *ssa.Function, pkg *source.Package) {
	self, first := g.named(fn), 0
	if receiver := fn.Signature.Recv(); receiver != nil {
		first = 1
		flow(g.box(receiver.Type()), self.parameter(0))
	}
	switch {
	case !passesPointers(fn.Signature): // as most do not, and to find the shape of a signature is slow
	case first == 1:
		g.forward(fn.Signature, g.method(fn.Object(), fn.Signature), self, first)
	default:
		g.forward(fn.Signature, g.funcValue(fn.Signature), self, first)
	}
	code := g.module.Program.Code(fn)
	switch {
	case code != fn && types.Identical(code.Signature, fn.Signature) && code.Signature.Recv() == nil:
		g.forward(fn.Signature, self, g.named(code), 0)
	case fn.Blocks == nil || isReflection(pkg):
		g.connectOpaque(fn, pkg, first)
	default:
		for i, p := range fn.Params {
			if isFollowed(p.Type()) {
				flow(self.parameter(i), g.value(p))
			}
		}
	}
	if isWatcher(fn, pkg) {
		flow(self.parameter(0), g.watched)
	}
	if isReflection(pkg) && gc.CallsAnyMethod(pkg.Path, fn.Name()) { // those of a reflect.Type are called through an interface
		g.reflectionWrites = true
	}
}

func passesPointers(sig *types.Signature) bool {
	for _, tuple := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range tuple.Variables() {
			if isFollowed(v.Type()) {
				return true
			}
		}
	}
	return false
}

// forward notes that a call of one callee may be a call of another, whose parameters start at first.
func (g *flowGraph) forward(sig *types.Signature, from, to *callee, first int) {
	for i := range sig.Params().Len() {
		if isFollowed(sig.Params().At(i).Type()) {
			flow(from.parameter(i), to.parameter(first+i))
		}
	}
	for i := range sig.Results().Len() {
		if isFollowed(sig.Results().At(i).Type()) {
			flow(to.result(i), from.result(i))
		}
	}
}

// connectOpaque accounts for a function whose code is not read. One of the standard library may
// write where its arguments point, and any other may do anything.
func (g *flowGraph) connectOpaque(fn *ssa.Function, pkg *source.Package, first int) {
	sig := fn.Signature
	for i := range sig.Params().Len() {
		switch p, t := g.named(fn).parameter(first+i), sig.Params().At(i).Type(); {
		case pkg != nil && pkg.Standard:
			g.modifies(p, t)
			flow(p, g.box(t))
		case !types.IsInterface(t): // each call says what that holds
			g.lose(p, t)
		}
	}
	for i := range sig.Results().Len() {
		flow(g.box(sig.Results().At(i).Type()), g.named(fn).result(i))
	}
}

func (g *flowGraph) readCall(call *ssa.CallCommon) {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		switch builtin.Name() {
		case "append":
			flow(g.value(call.Args[0]), g.appended)
			flow(g.value(call.Args[1]), g.copied)
		case "copy":
			flow(g.value(call.Args[1]), g.copied)
			fallthrough
		case "clear", "delete":
			g.modifies(g.value(call.Args[0]), call.Args[0].Type())
		}
		return
	}
	for i, arg := range call.Args {
		if v := g.value(arg); v != nil {
			flow(v, g.calleeOf(call).parameter(i))
		}
	}
	if fn, ok := call.Value.(*ssa.Function); ok {
		g.readLibraryCall(fn, call.Args)
	}
}
