package engine

import (
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A builtin is an intrinsic that concerns the machine's own state.
type builtin uint8

const (
	notBuiltin builtin = iota
	ignored
	lifetimeStart
	invariantStart
	invariantEnd
	stackSave
	stackRestore
	typeID
)

var builtins = [...]struct {
	prefix string
	kind   builtin
}{
	{"dbg.", ignored}, {"lifetime.end", ignored}, {"assume", ignored}, {"sideeffect", ignored}, {"donothing", ignored},
	{"pseudoprobe", ignored}, {"experimental.noalias.scope.decl", ignored}, {"fake.use", ignored},
	{"lifetime.start", lifetimeStart}, {"invariant.start", invariantStart}, {"invariant.end", invariantEnd},
	{"stacksave", stackSave}, {"stackrestore", stackRestore}, {"eh.typeid.for", typeID},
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

func builtinOf(in *ir.Inst) builtin {
	if name, ok := Intrinsic(in); ok {
		for _, b := range builtins {
			if strings.HasPrefix(name, b.prefix) && (b.kind == ignored || b.kind == stackSave || len(in.Args) > 1) {
				return b.kind
			}
		}
	}
	return notBuiltin
}

// isLifetimeMarker reports whether in calls llvm.lifetime.start or llvm.lifetime.end.
func isLifetimeMarker(in *ir.Inst) bool {
	name, ok := Intrinsic(in)
	return ok && strings.HasPrefix(name, "lifetime.")
}

// isPlainCopy reports whether in calls llvm.memcpy, and is not volatile.
func isPlainCopy(in *ir.Inst) bool {
	name, _ := Intrinsic(in)
	if !strings.HasPrefix(name, "memcpy.p") || in.Op != ir.OpCall || in.Typ.Kind != ir.VoidKind || len(in.CallArgs()) != 4 {
		return false
	}
	volatile, ok := in.CallArgs()[3].(*ir.Scalar)
	return ok && volatile.Words[0] == 0
}

// IsHint reports whether in is a call that only informs the optimizer.
func IsHint(in *ir.Inst) bool {
	kind := builtinOf(in)
	return in.Op == ir.OpCall && (kind == ignored || kind == lifetimeStart)
}

func (m *Machine) builtin(f *Frame, in *ir.Inst, kind builtin) error {
	last, result := len(in.CallArgs()), Value{}
	var operand Value
	if words := f.Operand(in, last); len(words) > 0 {
		operand = words[0]
	}
	switch kind {
	case lifetimeStart:
		if f.IsVariable(in.Args[last]) {
			f.Operand(in, last)[0] = memory.Undef()
		} else if o := m.Memory.Object(operand.Tag); o != nil && o.Region() == memory.Stack && operand.Bits == 0 {
			_ = m.Memory.Unset(operand, o.Size()) // an object that run time has seen just keeps its bytes
			m.fuel -= int64(min(o.Size(), 4096+o.Size()>>9) / (4 * bytesPerStep))
		}
	case invariantStart:
		m.noteInvariant(f, in, operand)
	case stackSave:
		result = memory.Bits(uint64(len(m.allocas)))
	case stackRestore:
		if operand.Tag != 0 || operand.Bits < uint64(f.allocas) || operand.Bits > uint64(len(m.allocas)) {
			return Refuse(Unsupported, "stackrestore to a state that this function did not save")
		}
		m.releaseStack(int(operand.Bits))
	case typeID:
		if m.holds == 0 && !m.Config.Process {
			return Refuse(Exception, "the selector of an exception that is thrown at run time")
		}
		result = m.selector(operand)
	}
	fill(f.Result(in), result)
	m.Skip()
	return nil
}

// noteInvariant records a variable that is promised never to change again.
func (m *Machine) noteInvariant(f *Frame, in *ir.Inst, p Value) {
	o := m.Memory.Object(p.Tag)
	size, ok := in.Args[1].(*ir.Scalar)
	if m.GlobalAt(p) == nil || p.Bits != 0 || !ok || len(f.fn.graph.Users(in)) > 0 {
		return
	}
	if size.Int64() >= int64(m.Layout.StoreSize(m.GlobalAt(p).Content)) {
		m.invariants = append(m.invariants, o)
		m.Memory.OnRollback(func() { m.invariants = m.invariants[:len(m.invariants)-1] })
	}
}
