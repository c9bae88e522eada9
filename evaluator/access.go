package evaluator

import (
	"github.com/llir/llvm/ir/constant"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
	"github.com/globalopt/globalopt/internal/models/host"
)

// blockAlign is what allocators give a block on 64-bit targets, and is enough for the others.
const blockAlign = 16

var hostAllocator = &engine.Allocator{Family: engine.Collected}

func (b bridge) allocate(size, align uint64) engine.Value {
	p := b.Allocate(size, align, hostAllocator)
	b.Fill(p, 0, size)
	return p
}

// requireRoom refuses a value that would take more of the host's memory than the budget allows the program.
func (b bridge) requireRoom(bytes uint64) {
	if bytes > b.Machine.Config.MaxMemory {
		b.Refuse(engine.MemoryLimit, "the value is larger than the memory budget")
	}
}

// lookUp returns the global of a name, or nil.
func (b bridge) lookUp(name string) *ir.Global {
	r, ok := b.Machine.Module.Loader.(*llirmodule.Reader)
	if !ok {
		return b.Machine.Module.Lookup(name)
	}
	g, err := r.Lookup(name)
	b.Check(err)
	return g
}

func (b bridge) global(name string) *ir.Global {
	g := b.lookUp(name)
	if g == nil {
		b.reject("there is no global @%s", name)
	}
	return g
}

// variable returns the address and the type of a variable.
func (b bridge) variable(name string) (engine.Value, *ir.Type) {
	g := b.global(name)
	if !irtext.IsSized(g.Content) {
		b.reject("@%s is not a variable of a known size", name)
	}
	return b.flatten(nil, g)[0], g.Content
}

// function finds a function by its name or by a pointer to it.
func (b bridge) function(fn any) *ir.Global {
	if name, ok := fn.(string); ok {
		g := b.lookUp(name)
		b.Check(checkFunction(b.Machine.Module, name, g))
		return g
	}
	p := b.pointer(fn)
	g := b.Machine.GlobalAt(p)
	if g == nil || p.Bits != 0 || g.Content.Kind != ir.FuncKind {
		b.reject("the pointer is not to a function")
	}
	return g
}

// pointer converts a pointer into any address space.
func (b bridge) pointer(p any) engine.Value {
	var c ir.Value
	switch p := p.(type) {
	case Value:
		if p.constant != nil {
			c = b.adopt(p.constant.Type(), p)
		}
	case constant.Constant:
		c = b.llirConstant(p)
	}
	if c == nil || c.Type().Kind != ir.PointerKind {
		b.reject("want a pointer, as a Value or an llir constant, and not this %T", p)
	}
	return b.flatten(nil, c)[0]
}

// load goes member by member, since the machine's own loads are only for values that fit in registers.
func (b bridge) load(p engine.Value, t *ir.Type) ir.Value {
	const memberCost = 16 // the least that the host spends on one
	m := b.Machine
	size := m.Layout.Size(t)
	switch {
	case size == 0:
		return &ir.Zero{Typ: t}
	case t.Kind != ir.ArrayKind && t.Kind != ir.StructKind:
		words := b.LoadTyped(p, t)
		if b.forHost {
			host.RequireKnown(b.Call, t, words)
		}
		return constantOf(m, t, words)
	case t.Kind == ir.ArrayKind && irtext.IsDataElement(m.Layout, t.Elem):
		if data, err := m.Memory.Read(nil, p, size); err == nil {
			b.Charge(size / memberCost)
			return &ir.Data{Typ: t, Bytes: data}
		}
	}
	c := &ir.Aggregate{Typ: t}
	for i := 0; uint64(i) < t.Members(); i++ {
		b.requireRoom(max(m.Layout.Offset(t, i), uint64(i)*memberCost))
		c.Elems = append(c.Elems, b.load(p.Add(m.Layout.Offset(t, i)), t.Member(i)))
	}
	return c
}

func (b bridge) store(p engine.Value, c ir.Value) {
	t, layout := c.Type(), b.Machine.Layout
	if t.Kind != ir.ArrayKind && t.Kind != ir.StructKind {
		b.StoreTyped(p, t, b.flatten(nil, c))
		return
	}
	switch c := c.(type) {
	case *ir.Data:
		b.Write(p, c.Bytes)
	case *ir.Aggregate:
		for i, elem := range c.Elems {
			b.store(p.Add(layout.Offset(t, i)), elem)
		}
	case *ir.Zero, *ir.Undef:
		b.Fill(p, 0, layout.Size(t))
	default:
		b.StoreTyped(p, t, b.flatten(nil, c))
	}
}
