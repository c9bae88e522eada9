package startup

import (
	"maps"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
)

// IsInitializer reports whether g is a function that clang made for one C++ variable's dynamic
// initialization, as clang left it. LLVM's optimizer marks those that it has worked on unnamed_addr.
func IsInitializer(g *ir.Global) bool {
	return g != nil && g.Kind == ir.Function && g.Defined && !g.UnnamedAddr && len(g.Content.Fields) == 0 &&
		(strings.HasPrefix(g.Name, "__cxx_global_var_init") || strings.HasPrefix(g.Name, "??__E"))
}

// Initialized returns the variable of each initializer for which that can be told.
//
// The IR does not say. But an object is constructed last, after the side effects of its arguments.
// Any other variable is plain if it is the only one that the initializer stores to.
func Initialized(m *ir.Module) map[*ir.Global]*ir.Global {
	variables, isConstructed, isTarget := map[*ir.Global]*ir.Global{}, map[*ir.Global]bool{}, map[*ir.Global]bool{}
	for _, g := range m.Globals {
		if !IsInitializer(g) {
			continue
		}
		targets, constructsLast := targetsOf(g)
		for _, target := range targets {
			isTarget[target] = true
		}
		if len(targets) == 1 || constructsLast {
			variables[g], isConstructed[g] = targets[len(targets)-1], constructsLast
		}
	}
	// An object of an empty class needs no store, so the one store of its initializer is a side effect.
	if slices.ContainsFunc(m.Globals, func(g *ir.Global) bool { return mayBeEmptyObject(m.Layout, g) && !isTarget[g] }) {
		maps.DeleteFunc(variables, func(initializer, _ *ir.Global) bool { return !isConstructed[initializer] })
	}
	return variables
}

// targetsOf returns the variables that an initializer's own code sets, in the order of their last setting.
func targetsOf(initializer *ir.Global) (targets []*ir.Global, constructsLast bool) {
	body, err := initializer.Body()
	if err != nil {
		return nil, false // evaluation reports it
	}
	var receiver *ir.Global // of the latest call since the last target was set
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			if in.Op.IsCall() && len(in.CallArgs()) > 0 {
				if g := BaseOf(in.Args[1]); g != nil && g.Kind == ir.Variable && !IsGuard(g) {
					receiver = g
				}
			}
			if g := BaseOf(destination(in)); g != nil && g.Kind == ir.Variable && !IsGuard(g) {
				receiver = g
				targets = append(slices.DeleteFunc(targets, func(other *ir.Global) bool { return other == g }), g)
				constructsLast = Stored(in) == nil
			}
		}
	}
	if len(targets) > 0 && receiver != targets[len(targets)-1] {
		return nil, false // that call may be to a constructor that does not look like one
	}
	return targets, constructsLast
}

// destination returns the address at which an instruction stores or builds a value, or nil.
func destination(in *ir.Inst) ir.Value {
	if stored := Stored(in); stored != nil || !in.Op.IsCall() || len(in.CallArgs()) == 0 {
		return stored
	}
	if callee := Strip(in.Callee()); in.ArgAttrs(0).Result || callee != nil && symbol.IsConstructor(callee.Name) {
		return in.Args[1]
	}
	return nil
}

// Stored returns the address that a store, an atomic update or a memory intrinsic writes to, or nil.
func Stored(in *ir.Inst) ir.Value {
	switch in.Op {
	case ir.OpStore:
		return in.Args[1]
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		return in.Args[0]
	case ir.OpCall:
		if callee := Strip(in.Callee()); callee != nil && strings.HasPrefix(callee.Name, "llvm.mem") && len(in.Args) > 1 {
			return in.Args[1]
		}
	}
	return nil
}

// BaseOf returns the global that an address is plainly computed from, or nil. In a loop over an
// array, it goes by the address that the loop starts with.
func BaseOf(address ir.Value) *ir.Global {
	const maxDepth = 64
	for range maxDepth {
		in, _ := address.(*ir.Inst)
		if expr, ok := address.(*ir.Expr); ok {
			in = expr.Inst
		}
		if in == nil || in.Op != ir.OpGEP && in.Op != ir.OpBitCast && in.Op != ir.OpAddrSpaceCast && in.Op != ir.OpPhi || len(in.Args) == 0 {
			break
		}
		address = in.Args[0]
	}
	g, _ := address.(*ir.Global)
	return g
}

// IsGuard reports whether g is the variable that makes a C++ initializer run once.
func IsGuard(g *ir.Global) bool { return strings.HasPrefix(g.Name, "_ZGV") }

// mayBeEmptyObject reports whether g lies outside any function and has a type that clang gives empty
// classes and aggregates of them: a few bytes.
func mayBeEmptyObject(l *ir.Layout, g *ir.Global) bool {
	const largest = 64
	if g.Kind != ir.Variable || !g.Defined || g.Constant || g.Comdat != "" || strings.HasPrefix(g.Name, "_ZZ") {
		return false
	}
	t := g.Content
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Kind == ir.StructKind && l.Size(t) <= largest && isOnlyBytes(t)
}

func isOnlyBytes(t *ir.Type) bool {
	if t.Kind == ir.ArrayKind {
		return isOnlyBytes(t.Elem)
	}
	return t.Equal(ir.I8) || t.Kind == ir.StructKind && !slices.ContainsFunc(t.Fields, func(field *ir.Type) bool { return !isOnlyBytes(field) })
}
