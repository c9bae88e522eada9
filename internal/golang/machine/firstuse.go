package machine

import (
	"context"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A FirstUse is what one call of a function that a sync.Once guards would do. None of it has
// happened: the variables are as they were, and only the FirstUse leads to the new objects.
type FirstUse struct {
	*source.Initializer                     // its Func is that function
	Wrapper             *source.Initializer // that gives it to sync.OnceValue or the like, if one does
	Results             *memory.Object      // a struct of them
	Changes             []Change
}

// A Change is the contents of a variable before a first use, which have no pointers, and after it.
type Change struct {
	Var    *types.Var
	Before *memory.Snapshot
	After  *memory.Object // a struct with the variable as its one field
}

// RunFirstUse is [Machine.Run] for a function that a sync.Once guards. It may write only the
// variables that it is given, and they are taken to be as they are now, but for the word at lock,
// which the sync.Once sets while the function runs.
func (m *Machine) RunFirstUse(ctx context.Context, in Task, guess Guess, sets []*types.Var, lock memory.Value) (*FirstUse, uint64, error) {
	var all []Change
	var restore []func()
	for _, v := range sets {
		o := m.Variable(v)
		access := o.Access()
		original, err := m.Memory.Snapshot(o)
		if m.Memory.SetAccess(o, memory.Open); err == nil && lock.Tag == o.Pointer().Tag {
			err = m.Memory.Store(lock, 4, memory.Bits(1))
		}
		if err != nil {
			return nil, 0, refuseRoom(err)
		}
		before, err := m.Memory.Snapshot(o)
		if err != nil {
			return nil, 0, refuseRoom(err)
		}
		in.assumed, all = append(in.assumed, o), append(all, Change{Var: v, Before: before})
		restore = append(restore, func() {
			m.Memory.Restore(o, original)
			m.Memory.SetAccess(o, access)
		})
	}
	results, steps, err := m.call(ctx, lower.Gathered{Function: in.Func}, in, guess)
	if err != nil {
		return nil, steps, err
	}
	use := &FirstUse{Initializer: in.Initializer, Results: m.Memory.Object(results[0].Tag)}
	if use.Changes, err = m.copyChanges(all); err != nil {
		return nil, steps, err
	}
	for _, undo := range restore {
		undo()
	}
	return use, steps, nil
}

// copyChanges returns those of the changes whose variables the last run has written, with their new contents.
func (m *Machine) copyChanges(all []Change) (changes []Change, err error) {
	written := m.Written()
	if slices.ContainsFunc(written, func(o *memory.Object) bool { return !slices.Contains(m.running.assumed, o) }) {
		return nil, engine.Refuse(report.FirstUse, "writes memory that is older than the call")
	}
	for _, c := range all {
		o := m.Variable(c.Var)
		if !slices.Contains(written, o) {
			continue
		}
		if c.After, err = m.Memory.Allocate(memory.Heap, o.Size(), 1, &Allocation{Elem: gosyntax.Record(c.Var.Type())}); err == nil {
			err = m.Memory.Copy(c.After.Pointer(), o.Pointer(), o.Size())
		}
		if err != nil {
			return nil, refuseRoom(err)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func refuseRoom(err error) error { return engine.Refuse(report.MemoryLimit, "%v", err) }

// synchronize refuses a first use that other goroutines may watch or disturb as it runs.
func (m *Machine) synchronize(c *engine.Call) {
	o := m.Memory.Object(c.Arg(0).Tag)
	if o == nil {
		return
	}
	if m.maps.noteLock(o); slices.Contains(m.running.assumed, o) {
		v := m.MeaningOf(o).(lower.Variable)
		c.Refuse(report.FirstUse, "uses a lock, an atomic value or another sync.Once in %s.%s", v.Pkg().Name(), v.Name())
	}
}
