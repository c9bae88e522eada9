package evaluator

import (
	"io"
	"slices"

	"github.com/llir/llvm/ir/constant"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/llirmodule"
	"github.com/globalopt/globalopt/memory"
)

// Commit makes the module start where the instance now is. Each variable that has been written gets
// its contents as its initializer, each heap block that they reach becomes a private global, and the
// constructors that have run leave the module's list. Every open snapshot is released.
//
// The compiled program must not free or reallocate those blocks; to fold code that may, use
// globalopt.Fold. A variable whose bytes do not fit its type, as in a union, is given another, and
// its uses a cast. Commit fails, and changes nothing, if memory holds poison, a number that depends
// on an address, or a pointer into a library's own data.
//
// A module that was opened with [Open] is edited in place. A [Program] never changes; its instance
// gives the edited text with [Instance.WriteTo].
func (in *Instance) Commit() error {
	return in.exclusively(func() error {
		d, mem := in.newDescriber(), in.machine.Memory
		for _, o := range mem.Changed() {
			if g := d.knownGlobal(o.Pointer()); g != nil && !g.Constant && mem.Object(o.Pointer().Tag) == o {
				d.pending = append(d.pending, o)
			}
		}
		inits, err := d.initializers()
		if err != nil {
			return err
		}
		lists, err := in.remainingConstructors()
		if err != nil {
			return err
		}
		if err := in.write(d, append(inits, lists...)); err != nil {
			return err
		}
		in.closeSnapshots(0, (*memory.Memory).Commit)
		mem.ClearLists() // so that the next commit writes only what changes from here on
		for tag, g := range d.madeUp {
			in.committed[tag] = g
			if o := mem.Object(tag); o != nil {
				mem.Watch(o)
				if in.reader != nil {
					in.machine.Place(g, o.Pointer())
				}
			}
		}
		return nil
	})
}

// Constant returns v as a constant of the llir module that the instance was opened on.
//
// A pointer to a variable, or to a block that has been committed, points to that global. Any other
// heap block that v reaches is copied to a new private global, as [Instance.Commit] would, and that
// copy outlasts a rollback.
func (in *Instance) Constant(v Value) (c constant.Constant, err error) {
	err = in.exclusively(func() error {
		if in.reader == nil || v.constant == nil {
			return badInput(in.machine.Module, "Constant needs an instance of an llir module, and a value that is not void")
		}
		d := in.newDescriber()
		var named ir.Value
		err := in.machine.Inspect(func(call *engine.Call) {
			named = replaceHeld(bridge{Call: call}.adopt(v.constant.Type(), v), func(h *held) ir.Value {
				if !h.isPointer() {
					call.Refuse(engine.NeedsAddress, "the value depends on an address")
				}
				return h.address(d.global(h.words[0]))
			})
		})
		if err != nil {
			return err
		}
		inits, err := d.initializers()
		if err == nil {
			err = in.write(d, inits)
		}
		if err == nil {
			c, err = in.reader.Export(named)
		}
		return err
	})
	return c, err
}

// WriteTo writes the module's text, with all that has been committed.
func (in *Instance) WriteTo(w io.Writer) (n int64, err error) {
	err = in.exclusively(func() (err error) {
		if in.reader != nil {
			n, err = in.reader.WriteTo(w)
		} else {
			n, err = in.edit.WriteTo(w)
		}
		return err
	})
	return n, err
}

func (in *Instance) newDescriber() *describer {
	d := newDescriber(in.machine)
	d.committed, d.firstName = in.committed, in.namesTaken
	return d
}

// initializers returns the contents of the pending objects, and of all that they reach.
func (d *describer) initializers() (inits []llirmodule.Initializer, _ error) {
	for ; len(d.pending) > 0; d.pending = d.pending[1:] {
		o := d.pending[0]
		g := d.global(o.Pointer())
		_, contents, err := d.contents(o, g.Content)
		if err != nil {
			return nil, err
		}
		inits = append(inits, llirmodule.Initializer{Variable: g, Value: contents.constant})
	}
	if d.metLibrary {
		return nil, engine.Refuse(engine.Unsupported, "a pointer to a label or into a library's own data cannot be written")
	}
	for _, g := range d.dangling {
		inits = append(inits, llirmodule.Initializer{Variable: g, Value: &ir.Zero{Typ: g.Content}})
	}
	return inits, nil
}

// remainingConstructors returns the lists of constructors, without those that have run.
func (in *Instance) remainingConstructors() (lists []llirmodule.Initializer, _ error) {
	if len(in.constructed) == 0 {
		return nil, nil
	}
	entries, err := in.constructors()
	if err != nil {
		return nil, err
	}
	var holders []*ir.Global
	done := map[*ir.Global][]int{}
	for _, entry := range entries {
		if !in.constructed[entry.Func] {
			continue
		}
		if done[entry.Holder] == nil {
			holders = append(holders, entry.Holder)
		}
		done[entry.Holder] = append(done[entry.Holder], entry.Index)
	}
	for _, holder := range holders {
		init, err := holder.Init()
		if err != nil {
			return nil, err
		}
		rows := ir.Elements(init)
		rest := &ir.Aggregate{Typ: ir.ArrayOf(uint64(len(rows)-len(done[holder])), rows[0].Type())}
		for i, row := range rows {
			if !slices.Contains(done[holder], i) {
				rest.Elems = append(rest.Elems, row)
			}
		}
		lists = append(lists, llirmodule.Initializer{Variable: holder, Value: rest})
	}
	return lists, nil
}

// write gives variables their initializers, and adds those that d has made up.
func (in *Instance) write(d *describer, inits []llirmodule.Initializer) error {
	in.namesTaken += len(d.madeUp)
	if in.reader != nil {
		return in.reader.SetInitializers(inits)
	}
	for _, init := range inits {
		if g := init.Variable; g.Module == nil && in.edit.Init(g) == nil {
			g.Linkage = ir.Private
			in.edit.Add(g)
		}
		in.edit.SetInit(init.Variable, init.Value)
	}
	return nil
}
