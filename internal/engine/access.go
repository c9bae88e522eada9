package engine

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

func (m *Machine) stackSlot(f *Frame, in *ir.Inst) error {
	if f.IsVariable(in) {
		f.Result(in)[0] = memory.Undef()
		return nil
	}
	if !shape.IsSized(in.Elem) {
		return Refuse(Unsupported, "alloca of %s", in.Elem)
	}
	size := m.Layout.Size(in.Elem)
	if len(in.Args) > 0 {
		count, err := m.plain(f.Operand(in, 0)[0])
		if err != nil {
			return err
		}
		overflow, total := bits.Mul64(size, count)
		size = total | -min(overflow, 1)
	}
	p, err := m.alloca(size, m.AlignOf(in))
	if err == nil {
		f.Result(in)[0] = p
	}
	return err
}

func (m *Machine) access(f *Frame, in *ir.Inst) error {
	address := f.Operand(in, AddressOperand(in))
	switch {
	case in.Flags&ir.Volatile != 0 && !m.Config.Process && !isPrivateAtomic(in, address[0]):
		return Refuse(Volatile, "a volatile %s", in.Op)
	case in.Op != ir.OpLoad && IsAtomic(in) && m.mayBeWatched(address[0]):
		return &Refusal{Reason: Order, Detail: "another file's thread may be using " + m.describe(address[0]), Object: address[0].Tag}
	case f.IsVariable(in.Args[AddressOperand(in)]) && in.Op == ir.OpLoad:
		copy(f.Result(in), address)
		return nil
	case f.IsVariable(in.Args[AddressOperand(in)]):
		copy(address, f.Operand(in, 0))
		return nil
	case in.Op == ir.OpStore:
		return m.Store(address[0], in.Args[0].Type(), f.Operand(in, 0))
	case in.Op != ir.OpLoad:
		return m.atomic(f, in, address[0])
	}
	var buffer [2]Value // not m.scratch, which the first use of an initializer may need
	words := appendRepeated(buffer[:0], Value{}, len(f.Result(in)))
	if err := m.Load(words, address[0], in.Typ); err != nil {
		return err
	}
	copy(f.Result(in), words)
	return nil
}

// isPrivateAtomic recognizes the `volatile` that libraries put on their reference counts. No device
// lives in the heap, and a block that another thread could see is not open.
func isPrivateAtomic(in *ir.Inst, p Value) bool {
	return IsAtomic(in) && p.Kind() == memory.Pointer && p.Tag.Region() == memory.Heap
}
