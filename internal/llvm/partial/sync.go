package partial

import (
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// isOpen reports whether folded code can have changed an object.
func (e *evaluator) isOpen(tag memory.Tag) bool {
	live := e.mem.Object(tag)
	if live == nil || live.Access() != memory.Open {
		return false
	}
	if private, ok := live.Owner.(engine.Private); ok {
		check(withoutModel(private.Func))
	}
	return true
}

// publish brings an object's memory at run time up to date, for kept code to read.
func (e *evaluator) publish(tag memory.Tag) {
	if !e.isOpen(tag) {
		return
	}
	if tag == e.m.Errno().Pointer().Tag {
		e.flushErrno()
		return
	}
	o := e.object(tag)
	e.raise(&o.feedsFloats, e.hidesNumbers)
	if o.synced == nil && o.early != nil {
		if e.unit.hasKept {
			e.setTablesEarly()
		}
		set(e, &o.image, o.early)
		set(e, &o.synced, o.early)
	}
	if o.synced != nil {
		e.sync(o)
		return
	}
	now := e.snapshot(tag)
	if o.block != nil {
		e.mem.Watch(e.mem.Object(tag))
	}
	switch {
	case tag.Region() == memory.Stack:
		e.send(o, now, nil)
	case o.original != nil || o.block != nil:
		set(e, &o.image, now)
		e.patch(o, now)
	}
	set(e, &o.synced, now)
}

func (e *evaluator) snapshot(tag memory.Tag) *memory.Snapshot {
	s, err := e.mem.Snapshot(e.mem.Object(tag))
	check(err)
	return s
}

// patch stores the values of an image that an initializer cannot hold.
func (e *evaluator) patch(o *object, image *memory.Snapshot) {
	for cell := range image.Tagged() {
		if _, ok := e.relocation(o, cell); !ok {
			e.sendCell(o, cell)
		}
	}
}

// sync sends run time the changes to a published object.
func (e *evaluator) sync(o *object) {
	if o.synced == nil || !e.isOpen(o.tag) {
		return
	}
	if now := e.snapshot(o.tag); !now.Equal(o.synced) {
		if isObservable := e.isObservable(o); isObservable || o.early != nil || e.guess.isActive && o.global != nil {
			e.raise(&e.isLate, isObservable)
			e.tellCopied(o)
		}
		e.send(o, now, o.synced)
		set(e, &o.synced, e.snapshot(o.tag))
	}
}

// pin gives bytes that kept code has stored to run time.
func (e *evaluator) pin(p engine.Value, size uint64) {
	o := e.object(p.Tag)
	if err := e.mem.Pin(p, size); errors.Is(err, memory.ErrOutOfBounds) {
		giveUp(engine.UndefinedBehavior, "%v", err)
	} else {
		check(err)
	}
	set(e, &o.patched, true)
	e.raise(&e.isLate, o.isAdopted)
	if o.cause == nil {
		set(e, &o.cause, e.cause)
	}
	e.tellKept(o.global)
}

// isPinned reports whether run time owns all of some bytes of an object that other modules cannot change.
func (e *evaluator) isPinned(p engine.Value, size uint64) bool {
	for i := range size {
		if _, err := e.mem.Load(p.Add(i), 1); !errors.Is(err, memory.ErrShared) {
			return false
		}
	}
	return !e.mem.Object(p.Tag).IsForgotten()
}

// flushRuntimeValues stores the run-time values that memory still holds, since their names end with
// the constructor.
func (e *evaluator) flushRuntimeValues() {
	seen := map[memory.Tag]bool{e.m.Errno().Pointer().Tag: true}
	for _, tag := range slices.Clone(e.mem.Tainted()) {
		if seen[tag] || e.mem.Object(tag) == nil {
			continue
		}
		seen[tag] = true
		if _, private := e.mem.Object(tag).Owner.(engine.Private); private {
			continue
		}
		for cell := range e.snapshot(tag).Tagged() {
			if e.isOpen(tag) {
				e.flushCell(tag, cell)
			}
		}
	}
}

func (e *evaluator) flushCell(tag memory.Tag, cell memory.Cell) {
	var cause *engine.Refusal
	isRuntime := false
	e.eachPart(cell.Value, func(part engine.Value) {
		if part.Kind() == memory.Poison {
			check(e.m.RefusePoison(part))
		}
		if part.Kind() == memory.Runtime {
			isRuntime, cause = true, e.runtime(part).cause
		}
	})
	if !isRuntime {
		return
	}
	e.cause = cause
	e.report(cause)
	e.storeEscapes([]engine.Value{cell.Value})
	if o := e.object(tag); e.isOpen(tag) {
		if o.synced == nil || o.synced.At(cell.Offset, cell.Size) != cell.Value {
			e.sendCell(o, cell)
		}
		e.pin(engine.Value{Bits: cell.Offset, Tag: tag}, cell.Size)
	}
}

// eachPart visits v or, if it mixes several values, each of them.
func (e *evaluator) eachPart(v engine.Value, visit func(engine.Value)) {
	if v.Kind() != memory.Mixed {
		visit(v)
		return
	}
	for _, piece := range e.mem.Pieces(v, 8) {
		visit(piece.Of)
	}
}
