package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A Frame is one running call. A pointer to it is valid until the machine moves.
type Frame struct {
	// Event is the number of the call that made the frame; see [Machine.BreakAt].
	Event uint64
	// Watch makes [Machine.Resume] pause before the frame returns.
	Watch bool

	pc       int32
	fn       *function
	regs     []Value
	allocas  int // how many stack objects the callers have
	entered  uint64
	returnTo uintptr // the caller's machine code, if that made the call
	variadic []Argument
}

// An Argument is a variadic argument.
type Argument struct {
	Type  *ir.Type
	Words []Value
	Attrs ir.ParamAttrs
}

// Func returns the running function.
func (f *Frame) Func() *ir.Global { return f.fn.global }

// Graph returns the running function's body and its analyses.
func (f *Frame) Graph() *cfg.Graph { return f.fn.graph }

// Inst returns the instruction that is about to run, or the call in progress.
func (f *Frame) Inst() *ir.Inst { return f.fn.insts[f.pc] }

// Operand returns the words of operand i of in.
func (f *Frame) Operand(in *ir.Inst, i int) []Value {
	return f.fn.operands[f.fn.values[in.ID].operands+int32(i)].in(f.regs)
}

// Result returns the registers that hold in's result.
func (f *Frame) Result(in *ir.Inst) []Value { return f.fn.values[in.ID].place.in(f.regs) }

// IsVariable reports whether v is an alloca that lives in a register.
// Its [Frame.Result] is then its contents, not its address.
func (f *Frame) IsVariable(v ir.Value) bool { return f.fn.variable(v) != nil }

// IsSet reports whether the register of a variable means anything yet.
func (f *Frame) IsSet(variable *ir.Inst) bool {
	return f.Inst().ID > int(f.fn.values[variable.ID].setAt)
}

// prepaid returns the steps that were charged on entering the block and have not run.
func (f *Frame) prepaid() uint64 {
	in := f.Inst()
	return uint64(f.fn.blocks[in.Block.Index].cost - int(f.fn.values[in.ID].before))
}

// unused returns the prepaid steps that will not run if the present instruction leaves the block.
func (f *Frame) unused() int64 { return int64(f.prepaid()) - int64(f.fn.values[f.Inst().ID].steps) }

// Frames returns the stack, outermost first.
func (m *Machine) Frames() []Frame { return m.frames }

// Top returns the innermost frame.
func (m *Machine) Top() *Frame { return &m.frames[len(m.frames)-1] }

// StepsIn returns about how many steps have run since f was entered.
func (m *Machine) StepsIn(f *Frame) uint64 { return m.charged() - f.entered }

// Start pushes a frame for a function that has a body, without running it.
func (m *Machine) Start(fn *ir.Global, args ...Value) error {
	address, err := m.Address(fn)
	if err != nil {
		return err
	}
	s, err := m.callee(address)
	if err != nil {
		return err
	}
	if s.definition == nil {
		return m.refuseCall(s)
	}
	m.events++
	return m.enterWith(s, args)
}

func (m *Machine) push(fn *function) (*Frame, error) {
	if len(m.frames) >= m.maxDepth {
		return nil, Refuse(DepthLimit, "calls nest more than %d deep", m.maxDepth)
	}
	if fn.active == len(fn.pool) {
		size := uint64(len(fn.template)) * valueSize
		if fn.active > 0 && m.registerBytes+size+m.Memory.Used() > m.Config.MaxMemory {
			return nil, Refuse(MemoryLimit, "the call stack outgrows the memory budget")
		}
		m.registerBytes += size
		m.exert(size / bytesPerStep)
		fn.pool = append(fn.pool, slices.Clone(fn.template))
	}
	m.frames = slices.Grow(m.frames, 1)
	m.activate(fn)
	return m.Top(), nil
}

func (m *Machine) activate(fn *function) {
	m.frames = m.frames[:len(m.frames)+1]
	f := m.Top()
	f.Event, f.Watch, f.pc, f.allocas, f.entered = m.events, false, 0, len(m.allocas), m.charged()
	f.fn, f.regs, f.returnTo = fn, fn.pool[fn.active], 0 // variadic is set by the one path that can need it
	fn.active++
	m.fuel -= int64(fn.blocks[0].cost)
}

func (m *Machine) pop() {
	f := m.Top()
	if len(m.allocas) > f.allocas {
		m.releaseStack(f.allocas)
	}
	f.fn.active--
	m.frames = m.frames[:len(m.frames)-1]
}

func (m *Machine) releaseStack(height int) {
	for _, o := range m.allocas[height:] {
		m.Memory.Free(o)
	}
	m.allocas = m.allocas[:height]
}

// Abandon pops every frame.
func (m *Machine) Abandon() { m.abandon(0) }

func (m *Machine) abandon(depth int) {
	for len(m.frames) > depth {
		m.fuel += int64(m.Top().prepaid())
		m.pop()
	}
}

// Skip moves past the present instruction, whose result the caller has set.
// An invoke goes to its normal destination.
func (m *Machine) Skip() {
	f := m.Top()
	f.pc = f.fn.values[f.Inst().ID].next
}

// Jump moves the top frame to the start of a block, whose phis the caller has set.
func (m *Machine) Jump(to *ir.Block) {
	f := m.Top()
	m.fuel += f.unused() - int64(f.fn.blocks[to.Index].cost)
	f.pc = f.fn.blocks[to.Index].start
}

// follow takes an edge, assigning its phis in parallel.
func (m *Machine) follow(f *Frame, from, to *ir.Block) {
	phis, incoming := cfg.Phis(to), m.scratch[:0]
	for _, phi := range phis {
		incoming = append(incoming, f.Operand(phi, cfg.Incoming(phi, from))...)
		m.exert(uint64(len(phi.Args)))
	}
	m.scratch = incoming
	for _, phi := range phis {
		incoming = incoming[copy(f.Result(phi), incoming):]
	}
	m.Jump(to)
}

// Return pops the top frame and hands its result to the caller.
func (m *Machine) Return(result []Value) {
	m.results = append(m.results[:0], result...)
	m.fuel += m.Top().unused()
	m.pop()
	if len(m.frames) > m.floor {
		caller := m.Top()
		copy(caller.Result(caller.Inst()), m.results)
		m.Skip()
	}
}
