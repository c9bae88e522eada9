package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// A lock that folded code holds cannot be handed to run time, since it would have to name its thread.
// But code can be kept meanwhile, so long as it never gets the lock: nothing then could wait for it.

// A lockReached error asks to keep the call that took a lock, since kept code has come to reach that.
type lockReached struct{ decision }

func (lockReached) Error() string { return "kept code reaches a lock that folded code holds" }

// blockingHold returns the call that began a stretch in which no code can be kept, if one is open.
func (e *evaluation) blockingHold() (event uint64, isHeld bool) {
	event, isHeld = e.m.Held()
	isPrivate := func(l engine.Lock) bool {
		return e.objects.isOpen(l.Object) && !e.outside.isObservable(e.objects.of(l.Object))
	}
	if locks := e.m.Locks(); isHeld && e.m.Holds == len(locks) {
		return event, slices.ContainsFunc(locks, func(l engine.Lock) bool { return !isPrivate(l) })
	}
	return event, isHeld
}

// checkUnlocked gives up on the present stretch if an object that is escaping has a lock that is held.
func (x *exposure) checkUnlocked(tag memory.Tag) {
	for _, l := range x.m.Locks() {
		if l.Object == tag && x.ctor.Use == nil {
			check(lockReached{decision{event: l.Event, refusal: x.cause}})
		}
	}
}
