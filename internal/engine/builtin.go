package engine

import (
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

func (m *Machine) builtin(f *Frame, in *ir.Inst, kind regcode.Builtin) error {
	last, result := len(in.CallArgs()), Value{}
	var operand Value
	if words := f.Operand(in, last); len(words) > 0 {
		operand = words[0]
	}
	switch kind {
	case regcode.LifetimeStart:
		if f.IsVariable(in.Args[last]) {
			f.Operand(in, last)[0] = memory.Undef()
		} else {
			m.startLifetime(operand)
		}
	case regcode.InvariantStart:
		m.noteInvariant(f, in, operand)
	case regcode.StackSave:
		result = memory.Bits(uint64(len(m.Allocas)))
	case regcode.StackRestore:
		if operand.Tag != 0 || operand.Bits < uint64(f.Allocas) || operand.Bits > uint64(len(m.Allocas)) {
			return Refuse(Unsupported, "stackrestore to a state that this function did not save")
		}
		m.ReleaseStack(int(operand.Bits))
	case regcode.TypeID:
		if m.Holds == 0 && !m.Config.Process {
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
	if m.GlobalAt(p) == nil || p.Bits != 0 || !ok || len(f.Fn.Graph.Users(in)) > 0 {
		return
	}
	if size.Int64() >= int64(m.Layout.StoreSize(m.GlobalAt(p).Content)) {
		m.NoteInvariant(o)
	}
}

// NoteInvariant adds a variable to [Machine.Invariants].
func (m *Machine) NoteInvariant(o *memory.Object) {
	m.invariants = append(m.invariants, o)
	m.Memory.OnRollback(func() { m.invariants = m.invariants[:len(m.invariants)-1] })
}

// startLifetime makes a stack object uninitialized.
func (m *core) startLifetime(p Value) {
	if o := m.Memory.Object(p.Tag); o != nil && o.Region() == memory.Stack && p.Bits == 0 {
		_ = m.Memory.Unset(p, o.Size()) // an object that run time has seen just keeps its bytes
		m.Fuel -= int64(min(o.Size(), 4096+o.Size()>>9) / runstate.AllocatedBytesPerStep)
	}
	m.Exert(quickEffort + m.Memory.TakeEffort())
}
