package regcode

import (
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Builtin is an intrinsic that concerns the machine's own state.
type Builtin uint8

// The builtins.
const (
	NotBuiltin Builtin = iota
	Ignored
	LifetimeStart
	InvariantStart
	InvariantEnd
	StackSave
	StackRestore
	TypeID
)

var builtins = [...]struct {
	prefix string
	kind   Builtin
}{
	{"dbg.", Ignored}, {"lifetime.end", Ignored}, {"assume", Ignored}, {"sideeffect", Ignored}, {"donothing", Ignored},
	{"pseudoprobe", Ignored}, {"experimental.noalias.scope.decl", Ignored}, {"fake.use", Ignored},
	{"lifetime.start", LifetimeStart}, {"invariant.start", InvariantStart}, {"invariant.end", InvariantEnd},
	{"stacksave", StackSave}, {"stackrestore", StackRestore}, {"eh.typeid.for", TypeID},
}

// Intrinsic returns what follows "llvm." in the name of the function that in calls, if it is an intrinsic.
func Intrinsic(in *ir.Inst) (string, bool) {
	if !in.Op.IsCall() {
		return "", false
	}
	g, ok := in.Callee().(*ir.Global)
	if !ok {
		return "", false
	}
	return strings.CutPrefix(g.Name, "llvm.")
}

func builtinOf(in *ir.Inst) Builtin {
	if name, ok := Intrinsic(in); ok {
		for _, b := range builtins {
			if strings.HasPrefix(name, b.prefix) && (b.kind == Ignored || b.kind == StackSave || len(in.Args) > 1) {
				return b.kind
			}
		}
	}
	return NotBuiltin
}

// isLifetimeMarker reports whether in calls llvm.lifetime.start or llvm.lifetime.end.
func isLifetimeMarker(in *ir.Inst) bool {
	name, ok := Intrinsic(in)
	return ok && strings.HasPrefix(name, "lifetime.")
}

// IsHint reports whether in is a call that only informs the optimizer.
func IsHint(in *ir.Inst) bool {
	kind := builtinOf(in)
	return in.Op == ir.OpCall && (kind == Ignored || kind == LifetimeStart)
}

// IsAtomic reports whether in is an atomic access.
func IsAtomic(in *ir.Inst) bool {
	return in.Flags&ir.Atomic != 0 || in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg
}
