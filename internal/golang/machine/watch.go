package machine

import (
	"slices"

	"github.com/globalopt/globalopt/memory"
)

// A watcher finds out which objects some stretch of a run writes. Memory lists an object only at its
// first write, and one on the heap only if it is asked to, so each stretch starts by asking again.
type watcher struct {
	memory    *memory.Memory
	unwatched []*memory.Object // those that the run has made since the last stretch began
	rewatched int              // how many of the listed objects will be listed again
}

// A stretch is the start of a part of a run.
type stretch struct {
	start  uint64 // as [memory.Memory.Now] counts
	listed int    // how many objects had been written before
}

func (w *watcher) begin() stretch {
	listed := w.memory.Changed()
	for _, o := range slices.Concat(w.unwatched, listed[w.rewatched:]) {
		w.memory.Watch(o)
	}
	w.unwatched, w.rewatched = w.unwatched[:0], len(listed)
	return stretch{w.memory.Now(), len(listed)}
}

// written returns the objects that are older than a stretch and have been written since it began.
func (w *watcher) written(s stretch) []*memory.Object {
	return slices.DeleteFunc(slices.Clone(w.memory.Changed()[s.listed:]), func(o *memory.Object) bool { return o.Born() >= s.start })
}
