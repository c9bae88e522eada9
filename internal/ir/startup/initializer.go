package startup

import (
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
// The IR does not say. But a variable gets its value last, after the side effects of the expression
// that computes it, so it is the target of the initializer's last store or constructor call.
func Initialized(m *ir.Module) map[*ir.Global]*ir.Global {
	variables, constructed := map[*ir.Global]*ir.Global{}, map[*ir.Global]bool{}
	for _, g := range m.Globals {
		if !IsInitializer(g) {
			continue
		}
		if target, isConstructed := lastTarget(g); target != nil {
			variables[g], constructed[target] = target, constructed[target] || isConstructed
		}
	}
	// An object of an empty class needs no store, so its initializer's last one is a side effect.
	for _, g := range m.Globals {
		if mayBeEmptyObject(g) && !constructed[g] {
			for initializer, variable := range variables {
				if !constructed[variable] {
					delete(variables, initializer)
				}
			}
			break
		}
	}
	return variables
}

func lastTarget(initializer *ir.Global) (target *ir.Global, isConstructed bool) {
	body, err := initializer.Body()
	if err != nil {
		return nil, false // evaluation reports it
	}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			if g := BaseOf(destination(in)); g != nil && g.Kind == ir.Variable && !IsGuard(g) {
				target, isConstructed = g, in.Op.IsCall() && Stored(in) == nil
			}
		}
	}
	return target, isConstructed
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

// mayBeEmptyObject reports whether g has the type that clang gives an empty class, and lies outside any function.
func mayBeEmptyObject(g *ir.Global) bool {
	if g.Kind != ir.Variable || !g.Defined || g.Constant || g.Comdat != "" || strings.HasPrefix(g.Name, "_ZZ") {
		return false
	}
	t := g.Content
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Kind == ir.StructKind && (len(t.Fields) == 0 || len(t.Fields) == 1 && t.Fields[0].Equal(ir.I8))
}
