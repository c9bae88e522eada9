package engine

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// storage gives globals their objects and their code, and loads and stores values of any type.
type storage struct {
	calculator
	symbols *ir.Table[*symbol]
	foreign map[string]*ir.Global // the names that only libraries and models use
	labels  map[Label]*memory.Object
	private map[string]*memory.Object // see [Call.Private]
	errno   *memory.Object

	maxObject uint64 // half the address space

	// fillFromModel stores the first contents of a library's variable.
	fillFromModel func(*symbol, *memory.Object) error
}

func (m *storage) allocate(region memory.Region, size, align uint64, owner any) (*memory.Object, error) {
	if size > m.maxObject {
		return nil, Refuse(MemoryLimit, "an object of %d bytes", size)
	}
	o, err := m.Memory.Allocate(region, size, align, owner)
	if m.chargeAllocation(size); err != nil {
		return nil, m.explain(err, Value{})
	}
	return o, nil
}

func (m *core) chargeAllocation(size uint64) {
	m.Fuel -= int64(min(size, 4096+size>>9) / runstate.AllocatedBytesPerStep)
	m.Exert(allocateEffort + m.Memory.TakeEffort())
}

// alloca makes an object that lives as long as the top frame.
func (m *storage) alloca(size, align uint64) (Value, error) {
	o, err := m.allocate(memory.Stack, size, align, nil)
	if err != nil {
		return Value{}, err
	}
	m.Allocas = append(m.Allocas, o)
	return o.Pointer(), nil
}

// storable returns the type whose words a value of type t is stored as.
func (m *storage) storable(t *ir.Type) (*ir.Type, error) {
	s := m.Shape(t)
	switch {
	case s.Packed && t.Kind == ir.VectorKind:
		return m.intType(m.Layout.Bits(t)), nil
	case s.Packed || s.TooLarge || len(s.Words) > 0 && s.Words[0].Bits == 0:
		return nil, Refuse(Unsupported, "a load or store of %s", t)
	}
	return t, nil
}

// Load reads a value of type t into dst.
func (m *storage) Load(dst []Value, p Value, t *ir.Type) error {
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
func (m *storage) Store(p Value, t *ir.Type, words []Value) error {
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

// SetEnvironment records what kept code may have done. A rollback undoes it.
func (m *storage) SetEnvironment(env Environment) {
	if old := m.env; env != old {
		m.setEnvironment(env)
		for key, o := range m.private {
			if env.LocaleUnknown && strings.HasPrefix(key, LocalePrefix) {
				m.Memory.SetAccess(o, memory.Shared)
			}
		}
		m.Memory.OnRollback(func() { m.setEnvironment(old) })
	}
}
