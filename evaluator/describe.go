package evaluator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A describer spells memory as constants. It makes up a global for each object that has none.
type describer struct {
	*engine.Machine
	madeUp  map[memory.Tag]*ir.Global
	pending []*memory.Object // made up, and not yet listed

	dangling   []*ir.Global              // made up for objects that are gone
	committed  map[memory.Tag]*ir.Global // the globals that blocks have become before
	metLibrary bool                      // a pointer leads to something that the module has no name for
	firstName  int                       // the number in the first made-up name
}

func newDescriber(m *engine.Machine) *describer {
	return &describer{Machine: m, madeUp: map[memory.Tag]*ir.Global{}}
}

// describe turns the end of a call into its result. It closes the checkpoint that the call ran in.
func describe(m *engine.Machine, t *ir.Type, words []engine.Value) (*Result, error) {
	d := newDescriber(m)
	result := &Result{Steps: m.Steps()}
	var err error
	if result.Value, err = d.value(t, words); err != nil {
		return nil, err
	}
	written := slices.DeleteFunc(slices.Clone(m.Memory.Changed()), func(o *memory.Object) bool { return m.GlobalAt(o.Pointer()) == nil })
	slices.SortFunc(written, func(a, b *memory.Object) int { return d.global(a.Pointer()).Index - d.global(b.Pointer()).Index })
	var after []*memory.Snapshot
	for d.pending = append(slices.Clip(written), d.pending...); len(d.pending) > 0; d.pending = d.pending[1:] {
		g := d.global(d.pending[0].Pointer())
		snapshot, contents, err := d.contents(d.pending[0], g.Content)
		if err != nil {
			return nil, err
		}
		after, result.Changed = append(after, snapshot), append(result.Changed, Variable{Name: g.Name, Value: contents})
	}
	m.Memory.Rollback()
	changed := result.Changed[:0]
	for i, v := range result.Changed {
		if i < len(written) {
			if before, err := m.Memory.Snapshot(written[i]); err == nil && before.Equal(after[i]) {
				continue
			}
		}
		changed = append(changed, v)
	}
	result.Changed = changed
	return result, nil
}

func (d *describer) value(t *ir.Type, words []engine.Value) (Value, error) {
	if t.Kind == ir.VoidKind {
		return Value{}, nil
	}
	if v, ok := d.Export(t, words); ok {
		return Value{v, d.Module}, nil
	}
	holder := d.Memory.Declare(d.Layout.Size(t), d.Layout.Align(t), memory.Open, nil, nil)
	if err := d.Store(holder.Pointer(), t, words); err != nil {
		return Value{}, err
	}
	_, c, err := d.contents(holder, t)
	return c, err
}

func (d *describer) contents(o *memory.Object, t *ir.Type) (*memory.Snapshot, Value, error) {
	snapshot, err := d.Memory.Snapshot(o)
	if err != nil {
		return nil, Value{}, engine.Refuse(engine.MemoryLimit, "%v", err)
	}
	image := &plan.Image{Size: o.Size()}
	for offset, data := range snapshot.Data() {
		image.Chunks = append(image.Chunks, plan.Chunk{Offset: offset, Bytes: data})
	}
	for cell := range snapshot.Tagged() {
		switch cell.Value.Kind() {
		case memory.Pointer:
			addend := engine.SignExtend(cell.Value.Bits, 8*int(cell.Size))
			image.Relocs = append(image.Relocs, plan.Reloc{Offset: cell.Offset, Size: cell.Size, Target: d.global(cell.Value), Addend: addend})
		case memory.Poison:
			return nil, Value{}, d.RefusePoison(cell.Value)
		default:
			return nil, Value{}, engine.Refuse(engine.NeedsAddress, "the outcome depends on an address")
		}
	}
	return snapshot, Value{encode.Constant(d.Module, t, image), d.Module}, nil
}

// knownGlobal returns the module's global that p points into, or nil.
func (d *describer) knownGlobal(p engine.Value) *ir.Global {
	return cmp.Or(d.GlobalAt(p), d.committed[p.Tag])
}

// global returns the global that stands for the object that p points into.
func (d *describer) global(p engine.Value) *ir.Global {
	if g := d.GlobalAt(p); p.Tag.Region() == memory.Static && (g == nil || g.Module != d.Module) {
		d.metLibrary = true
	}
	if g := cmp.Or(d.knownGlobal(p), d.madeUp[p.Tag]); g != nil {
		return g
	}
	g, stem := &ir.Global{Content: ir.ArrayOf(0, ir.I8)}, "dangling"
	if o := d.Memory.Object(p.Tag); o == nil {
		d.dangling = append(d.dangling, g)
	} else {
		stem, g.Content.Len, g.Align, d.pending = "library", o.Size(), o.Align(), append(d.pending, o)
		if o.Region() == memory.Heap {
			stem = "heap"
		}
	}
	g.Name, g.Typ = fmt.Sprintf("%s.%d", stem, d.firstName+len(d.madeUp)), d.Module.PointerTo(g.Content, 0)
	for d.Module.Lookup(g.Name) != nil {
		g.Name += "_"
	}
	d.madeUp[p.Tag] = g
	return g
}
