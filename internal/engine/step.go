package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// step runs the instruction that f is at, in all its generality.
func (m *Machine) step(f *Frame) error {
	m.torn = false
	if m.Memory.Spent() {
		return m.explain(memory.ErrLimit, Value{})
	}
	if m.observer != nil { // no effort is charged, so that looking does not spend the budget
		return m.observer(func() error { return m.execute(m.Top(), m.Top().Inst()) })
	}
	in := f.Inst()
	m.Exert(uint64(f.Fn.Values[in.ID].Effort) + m.Memory.TakeEffort())
	return m.execute(f, in)
}

func (m *Machine) execute(f *Frame, in *ir.Inst) error {
	var err error
	switch in.Op {
	case ir.OpCall, ir.OpInvoke:
		return m.call(f, in)
	case ir.OpVAArg:
		return m.vaArg(f, in)
	case ir.OpRet:
		return m.ret(f, in)
	case ir.OpBr, ir.OpSwitch, ir.OpIndirectBr:
		return m.takeBranch(f, in)
	case ir.OpResume:
		return m.resumeUnwinding(f, in)
	case ir.OpUnreachable:
		return Refuse(UndefinedBehavior, "reached `unreachable`")
	case ir.OpUnknown:
		return Refuse(Unsupported, "the instruction `%s`", in.Detail)
	case ir.OpLandingPad: // the unwinder has set its result
	case ir.OpFence:
		if m.env.Threads || !m.mayAssume(OneThread) {
			return Refuse(SharedState, "a fence after code that may start a thread")
		}
	case ir.OpAlloca:
		err = m.stackSlot(f, in)
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW:
		err = m.access(f, in)
	default:
		err = m.compute(f, in)
	}
	if err == nil {
		m.Skip()
	}
	return err
}

// compute goes through scratch words, since a result may share a register with an operand.
func (m *Machine) compute(f *Frame, in *ir.Inst) error {
	args := m.operands[:0]
	for i := range in.Args {
		args = append(args, f.Operand(in, i))
	}
	m.operands = args
	result := m.scratchWords(len(f.Result(in)))
	if err := m.pure(in, result, args); err != nil {
		return err
	}
	copy(f.Result(in), result)
	return nil
}

func (m *Machine) scratchWords(n int) []Value {
	m.scratch = slices.Grow(m.scratch[:0], n)[:n]
	return m.scratch
}

func (m *Machine) ret(f *Frame, in *ir.Inst) error {
	if f.Watch {
		return ErrWatched
	}
	if len(in.Args) == 0 {
		m.Return(nil)
	} else {
		m.Return(f.Operand(in, 0))
	}
	return nil
}

func (m *Machine) takeBranch(f *Frame, in *ir.Inst) error {
	to, err := m.destination(f, in)
	if err == nil {
		m.Follow(f, in.Block, to)
	}
	return err
}

func (m *Machine) destination(f *Frame, in *ir.Inst) (*ir.Block, error) {
	if len(in.Args) == 0 {
		return in.Targets[0], nil
	}
	if in.Op == ir.OpIndirectBr {
		return m.indirectDestination(f, in)
	}
	condition := append(m.scratch[:0], f.Operand(in, 0)...)
	for i, w := range condition {
		bits, err := m.plain(w)
		if err != nil {
			return nil, err
		}
		condition[i] = memory.Bits(bits)
	}
	if in.Op == ir.OpBr {
		return in.Targets[1-condition[0].Bits&1], nil
	}
	for i := 1; i < len(in.Args); i++ {
		if slices.Equal(condition, f.Operand(in, i)) {
			return in.Targets[i], nil
		}
	}
	return in.Targets[0], nil
}

func (m *Machine) indirectDestination(f *Frame, in *ir.Inst) (*ir.Block, error) {
	p := m.pointer(f.Operand(in, 0)[0])
	o := m.Memory.Object(p.Tag)
	if o == nil {
		return nil, m.explain(memory.ErrNotPointer, p)
	}
	for _, to := range in.Targets {
		if o.Owner == (Label{Func: f.Func(), Name: to.Name}) && p.Bits == 0 {
			return to, nil
		}
	}
	return nil, Refuse(UndefinedBehavior, "indirectbr to an address that it does not list")
}

func (m *Machine) vaArg(f *Frame, in *ir.Inst) error {
	site := siteOf(f, in)
	if site.Global == nil {
		site.Global = m.Canonical(&ir.Global{Name: "va_arg", Kind: ir.Function, Content: ir.FuncOf(ir.Void, ir.Ptr), Typ: ir.Ptr})
	}
	if model := m.symbol(site.Global).model; model == nil || model.Eval == nil {
		return Refuse(Unsupported, "va_arg on this target")
	}
	return m.callModel(f, in, site)
}
