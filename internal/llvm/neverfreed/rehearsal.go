package neverfreed

import (
	"context"
	"errors"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// A rehearsal runs destructors on a group as the plan leaves it, with all other variables out of bounds.
type rehearsal struct {
	*engine.Machine
	objects map[*ir.Global]*memory.Object // of the group in hand
}

func newRehearsal(module *ir.Module, config engine.Config) *rehearsal {
	config.Trace, config.Tick, config.NoMachineCode, config.Outside = nil, nil, true, nothingHolds{}
	r := &rehearsal{Machine: engine.NewMachine(module, config)}
	for _, v := range module.Globals {
		if v.Kind == ir.Variable && !v.Constant {
			r.Memory.SetAccess(r.Object(v), memory.Shared)
		}
	}
	r.Memory.SetAccess(r.Errno(), memory.Shared)
	return r
}

// run reports whether a group's destructors run to their end, and whether one may change bytes that it does not free.
func (r *rehearsal) run(ctx context.Context, g *group) (ends, changes bool) {
	const stepsForEachByte, freeSteps = 64, 10_000
	checkpoint := r.Save()
	defer r.Restore(checkpoint)
	r.Memory.Begin()
	defer r.Memory.Rollback()
	r.objects = map[*ir.Global]*memory.Object{}
	before, err := r.build(g)
	if err != nil {
		return false, false
	}
	budget := uint64(freeSteps)
	for _, n := range g.nodes {
		budget += stepsForEachByte * n.image.Size
	}
	r.SetBudget(budget)
	const mostComparisons = 1 << 16
	changes = (len(g.destructors)-1)*len(before) > mostComparisons
	for _, d := range g.destructors {
		if !r.destroy(ctx, d) {
			return false, false
		}
		changes = changes || r.hasChanged(before) // an exit handler may run before the next one undoes it
	}
	return true, changes
}

func (r *rehearsal) hasChanged(before map[memory.Tag]*memory.Snapshot) bool {
	for tag, old := range before {
		if r.differs(r.Memory.Object(tag), old) {
			return true
		}
	}
	return false
}

// nothingHolds answers for the time of exit, when the program may have changed any setting.
type nothingHolds struct{}

func (nothingHolds) Loaded(*memory.Object) error { return nil }
func (nothingHolds) Holds(engine.Setting) bool   { return false }
func (nothingHolds) IsShared(memory.Tag) bool    { return false }

func (r *rehearsal) differs(o *memory.Object, old *memory.Snapshot) bool {
	if o == nil {
		return false
	}
	now, err := r.Memory.Snapshot(o)
	return err != nil || !now.Equal(old)
}

func (r *rehearsal) destroy(ctx context.Context, d plan.Destructor) bool {
	var args []engine.Value
	if len(d.Func.Content.Fields) > 0 { // an array's ignores it
		args = append(args, r.objects[d.Variable].Pointer())
	}
	_, err := r.Call(ctx, d.Func, args...)
	return err == nil
}

// build puts a group in memory, and returns the contents of each of its objects.
func (r *rehearsal) build(g *group) (_ map[memory.Tag]*memory.Snapshot, err error) {
	for _, n := range g.nodes {
		if n.block == nil {
			r.objects[n.global] = r.Object(n.global)
			r.Memory.SetAccess(r.objects[n.global], memory.Open)
		} else if r.objects[n.global], err = r.Memory.Allocate(memory.Heap, n.image.Size, n.block.Align, &n.block.Allocator); err != nil {
			return nil, err
		}
	}
	contents := map[memory.Tag]*memory.Snapshot{}
	for _, n := range g.nodes {
		o := r.objects[n.global]
		if n.block != nil || n.datum != nil && n.datum.Image != nil {
			if err := r.fill(o.Pointer(), n.image); err != nil {
				return nil, err
			}
		}
		if contents[o.Pointer().Tag], err = r.Memory.Snapshot(o); err != nil {
			return nil, err
		}
	}
	return contents, nil
}

func (r *rehearsal) fill(start engine.Value, image *plan.Image) error {
	at := func(offset uint64) engine.Value { return engine.Value{Tag: start.Tag, Bits: offset} }
	errs := []error{r.Memory.Fill(start, 0, image.Size)}
	for _, chunk := range image.Chunks {
		errs = append(errs, r.Memory.Write(at(chunk.Offset), chunk.Bytes))
	}
	for _, reloc := range image.Relocs {
		target := r.objects[reloc.Target]
		if target == nil && reloc.Target.Module != nil && reloc.Label == "" && reloc.Target.Kind != ir.Alias && reloc.Target.Linkage != ir.ExternWeak {
			target = r.Object(reloc.Target)
		}
		if target == nil { // the destructor may pass over it, but not use it
			errs = append(errs, r.Memory.Pin(at(reloc.Offset), reloc.Size))
			continue
		}
		offset := uint64(reloc.Addend) << (64 - 8*reloc.Size) >> (64 - 8*reloc.Size)
		errs = append(errs, r.Memory.Store(at(reloc.Offset), reloc.Size, engine.Value{Tag: target.Pointer().Tag, Bits: offset}))
	}
	return errors.Join(errs...)
}
