package placement

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// A callee is what a call may run: one function, the methods of a name and a signature, or the
// function values of a signature.
type callee struct {
	name      any
	signature types.Type
}

func named(fn *ssa.Function) callee { return callee{name: fn} }

func (g *flowGraph) method(m types.Object, t types.Type) callee { return callee{m.Id(), g.shape(t)} }

func (g *flowGraph) funcValue(t types.Type) callee { return callee{signature: g.shape(t)} }

func (g *flowGraph) calleeOf(call *ssa.CallCommon) callee {
	if fn, ok := call.Value.(*ssa.Function); ok {
		return named(fn)
	} else if call.IsInvoke() {
		return g.method(call.Method, call.Signature())
	}
	return g.funcValue(call.Value.Type())
}

// parameter counts the receiver only if the callee is one function.
func (g *flowGraph) parameter(c callee, index int) *node {
	n, _ := g.node(key{parameterKind, c.name, c.signature, index})
	return n
}

func (g *flowGraph) result(c callee, index int) *node {
	n, _ := g.node(key{resultKind, c.name, c.signature, index})
	return n
}

// connect links a function to the calls that may run it.
func (g *flowGraph) connect(fn *ssa.Function, pkg *source.Package) {
	self, indirect, first := named(fn), g.funcValue(fn.Signature), 0
	if receiver := fn.Signature.Recv(); receiver != nil {
		indirect, first = g.method(fn.Object(), fn.Signature), 1
		flow(g.box(receiver.Type()), g.parameter(self, 0))
	}
	g.forward(fn.Signature, indirect, self, first)
	code := g.module.Program.Code(fn)
	switch {
	case code != fn && types.Identical(code.Signature, fn.Signature) && code.Signature.Recv() == nil:
		g.forward(fn.Signature, self, named(code), 0)
	case fn.Blocks == nil || isReflection(pkg):
		g.connectOpaque(fn, pkg, first)
	default:
		for i, p := range fn.Params {
			if isFollowed(p.Type()) {
				flow(g.parameter(self, i), g.value(p))
			}
		}
	}
	if isWatcher(fn, pkg) {
		flow(g.parameter(self, 0), g.watched)
	}
}

// forward notes that a call of one callee may be a call of another, whose parameters start at first.
func (g *flowGraph) forward(sig *types.Signature, from, to callee, first int) {
	for i := range sig.Params().Len() {
		if isFollowed(sig.Params().At(i).Type()) {
			flow(g.parameter(from, i), g.parameter(to, first+i))
		}
	}
	for i := range sig.Results().Len() {
		if isFollowed(sig.Results().At(i).Type()) {
			flow(g.result(to, i), g.result(from, i))
		}
	}
}

// connectOpaque accounts for a function whose code is not read. One of the standard library may
// write where its arguments point, and any other may do anything.
func (g *flowGraph) connectOpaque(fn *ssa.Function, pkg *source.Package, first int) {
	sig := fn.Signature
	for i := range sig.Params().Len() {
		switch p, t := g.parameter(named(fn), first+i), sig.Params().At(i).Type(); {
		case pkg != nil && pkg.Standard:
			g.modifies(p, t)
			flow(p, g.box(t))
		case !types.IsInterface(t): // each call says what that holds
			g.lose(p, t)
		}
	}
	for i := range sig.Results().Len() {
		flow(g.box(sig.Results().At(i).Type()), g.result(named(fn), i))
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
			flow(v, g.parameter(g.calleeOf(call), i))
		}
	}
	if fn, ok := call.Value.(*ssa.Function); ok {
		g.readLibraryCall(fn, call.Args)
	}
}
