package engine

import (
	"math/bits"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

func (m *Machine) allocate(region memory.Region, size, align uint64, owner any) (*memory.Object, error) {
	if size > lowBits(m.Layout.PointerBits(0))>>1 {
		return nil, Refuse(MemoryLimit, "an object of %d bytes", size)
	}
	o, err := m.Memory.Allocate(region, size, align, owner)
	m.fuel -= int64(min(size, 4096+size>>9) / (4 * bytesPerStep))
	m.exert(allocateEffort + m.Memory.TakeEffort())
	return o, m.explain(err, Value{})
}

// alloca makes an object that lives as long as the top frame.
func (m *Machine) alloca(size, align uint64) (Value, error) {
	o, err := m.allocate(memory.Stack, size, align, nil)
	if err != nil {
		return Value{}, err
	}
	m.allocas = append(m.allocas, o)
	return o.Pointer(), nil
}

func (m *Machine) stackSlot(f *Frame, in *ir.Inst) error {
	if f.IsVariable(in) {
		f.Result(in)[0] = memory.Undef()
		return nil
	}
	if !isSized(in.Elem) {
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
	p, err := m.alloca(size, m.alignOf(in))
	if err == nil {
		f.Result(in)[0] = p
	}
	return err
}

func (m *Machine) alignOf(alloca *ir.Inst) uint64 {
	if alloca.Align != 0 {
		return alloca.Align
	}
	return m.Layout.Align(alloca.Elem)
}

func isSized(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return t.Kind != ir.OpaqueKind && (t.Kind != ir.StructKind || len(t.Fields) == 0 || t.Fields[0].Kind != ir.OpaqueKind)
}

// AddressOperand returns the index of the address among the operands of a memory access.
func AddressOperand(in *ir.Inst) int {
	if in.Op == ir.OpStore {
		return 1
	}
	return 0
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

// IsAtomic reports whether in is an atomic access.
func IsAtomic(in *ir.Inst) bool {
	return in.Flags&ir.Atomic != 0 || in.Op == ir.OpAtomicRMW || in.Op == ir.OpCmpXchg
}

// storable returns the type whose words a value of type t is stored as.
func (m *Machine) storable(t *ir.Type) (*ir.Type, error) {
	shape := m.Shape(t)
	switch {
	case shape.Packed && t.Kind == ir.VectorKind:
		return m.intType(m.Layout.Bits(t)), nil
	case shape.Packed || shape.TooLarge || len(shape.Words) > 0 && shape.Words[0].Bits == 0:
		return nil, Refuse(Unsupported, "a load or store of %s", t)
	}
	return t, nil
}

// Load reads a value of type t into dst.
func (m *Machine) Load(dst []Value, p Value, t *ir.Type) error {
	stored, err := m.storable(t)
	if err != nil {
		return err
	}
	p, words := m.pointer(p), dst
	if stored != t {
		words = make([]Value, m.WordCount(stored))
	}
	for i, w := range m.Shape(stored).Words {
		v, err := m.Memory.Load(p.Add(w.Offset), w.Size)
		if err != nil {
			return m.explain(err, p.Add(w.Offset))
		}
		if words[i] = v; v.Kind() == memory.Plain || v.Kind() == memory.Undefined {
			words[i] = narrow(v, w.Bits)
		}
	}
	if stored != t {
		return m.unpack(dst, words, t)
	}
	return nil
}

// narrow cuts plain or undefined bits to a width. A value with no defined bit keeps the full mask.
func narrow(v Value, width int) Value {
	mask := lowBits(width)
	if v.UndefinedBits()&mask == mask {
		return memory.Undef()
	}
	return memory.PartlyDefined(v.Bits&mask, v.UndefinedBits()&mask)
}

// Store writes a value of type t.
func (m *Machine) Store(p Value, t *ir.Type, words []Value) error {
	stored, err := m.storable(t)
	if err == nil && stored != t {
		words, err = m.pack(words, t)
	}
	if err != nil {
		return err
	}
	p = m.pointer(p)
	for i, w := range m.Shape(stored).Words {
		if err := m.Memory.Store(p.Add(w.Offset), w.Size, words[i]); err != nil {
			return m.explain(err, p.Add(w.Offset))
		}
	}
	return nil
}
