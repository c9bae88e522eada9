package evaluator

import (
	"slices"

	"github.com/globalopt/globalopt/memory"
)

// A Snapshot is an earlier state of an instance. Taking one copies nothing; while it is open, the
// instance keeps what it needs to undo each change.
//
// Snapshots nest. Closing one, by either of its methods, closes all that were taken after it.
type Snapshot struct{ instance *Instance }

// Snapshot opens a snapshot of the present state.
func (in *Instance) Snapshot() (s *Snapshot, err error) {
	err = in.exclusively(func() error {
		s = &Snapshot{in}
		in.snapshots = append(in.snapshots, s)
		in.machine.Memory.Begin()
		return nil
	})
	return s, err
}

// Rollback returns the instance to the snapshot, and closes it. Pointers to blocks that were
// allocated since then dangle.
func (s *Snapshot) Rollback() error { return s.close((*memory.Memory).Rollback) }

// Release closes the snapshot and keeps the changes.
func (s *Snapshot) Release() error { return s.close((*memory.Memory).Commit) }

func (s *Snapshot) close(end func(*memory.Memory)) error {
	in := s.instance
	if in == nil {
		return ErrClosed
	}
	return in.exclusively(func() error {
		depth := slices.Index(in.snapshots, s)
		if depth < 0 {
			return ErrClosed
		}
		in.closeSnapshots(depth, end)
		return nil
	})
}

// closeSnapshots leaves the first depth snapshots open.
func (in *Instance) closeSnapshots(depth int, end func(*memory.Memory)) {
	for range in.snapshots[depth:] {
		end(in.machine.Memory)
	}
	in.snapshots = in.snapshots[:depth]
}
