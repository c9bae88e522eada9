package partial

import (
	"errors"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A publisher emits the stores that bring memory at run time up to date with folded code's.
type publisher struct {
	*evaluation
	errnoMoved bool // errno may no longer be the zero that a program starts with

	errnoGlobal     *ir.Global // see [publisher.errnoVariable]
	errnoIsLookedUp bool
}

// publish brings an object's memory at run time up to date, for kept code to read.
func (pb *publisher) publish(tag memory.Tag) {
	if !pb.objects.isOpen(tag) {
		return
	}
	if tag == pb.m.Errno().Pointer().Tag {
		pb.flushErrno()
		return
	}
	o := pb.objects.of(tag)
	pb.raise(&o.feedsFloats, pb.hidesNumbers)
	if o.synced == nil && o.early != nil {
		if pb.unit.hasKept {
			pb.units.setTablesEarly()
		}
		set(pb.mem, &o.image, o.early)
		set(pb.mem, &o.synced, o.early)
	}
	if o.synced != nil {
		pb.sync(o)
		return
	}
	now := pb.objects.snapshot(tag)
	if o.block != nil {
		pb.mem.Watch(pb.mem.Object(tag))
	}
	switch {
	case tag.Region() == memory.Stack:
		pb.send(o, now, nil)
	case o.original != nil || o.block != nil:
		set(pb.mem, &o.image, now)
		pb.patch(o, now)
	}
	set(pb.mem, &o.synced, now)
}

// patch stores the values of an image that an initializer cannot hold.
func (pb *publisher) patch(o *object, image *memory.Snapshot) {
	for cell := range image.Tagged() {
		if _, ok := pb.objects.relocation(o, cell); !ok {
			pb.sendCell(o, cell)
		}
	}
}

// sync sends run time the changes to a published object.
func (pb *publisher) sync(o *object) {
	if o.synced == nil || !pb.objects.isOpen(o.tag) {
		return
	}
	if now := pb.objects.snapshot(o.tag); !now.Equal(o.synced) {
		if isObservable := pb.outside.isObservable(o); isObservable || o.early != nil || pb.guess.isActive && o.global != nil {
			pb.raise(&pb.outside.isLate, isObservable)
			pb.reporter.recordCopied(o)
		}
		pb.send(o, now, o.synced)
		set(pb.mem, &o.synced, pb.objects.snapshot(o.tag))
	}
}

// pin gives bytes that kept code has stored to run time.
func (pb *publisher) pin(p engine.Value, size uint64) {
	o := pb.objects.of(p.Tag)
	if err := pb.mem.Pin(p, size); errors.Is(err, memory.ErrOutOfBounds) {
		giveUp(engine.UndefinedBehavior, "%v", err)
	} else {
		check(err)
	}
	set(pb.mem, &o.patched, true)
	pb.raise(&pb.outside.isLate, o.isAdopted)
	if o.cause == nil {
		set(pb.mem, &o.cause, pb.cause)
	}
	pb.reporter.recordKept(o.global)
}

// isPinned reports whether run time owns all of some bytes of an object that other modules cannot change.
func (pb *publisher) isPinned(p engine.Value, size uint64) bool {
	for i := range size {
		if _, err := pb.mem.Load(p.Add(i), 1); !errors.Is(err, memory.ErrShared) {
			return false
		}
	}
	return !pb.mem.Object(p.Tag).IsForgotten()
}

// flushRuntimeValues stores the run-time values that memory still holds, since their names end with
// the constructor.
func (pb *publisher) flushRuntimeValues() {
	seen := map[memory.Tag]bool{pb.m.Errno().Pointer().Tag: true}
	for _, tag := range slices.Clone(pb.mem.Tainted()) {
		if seen[tag] || pb.mem.Object(tag) == nil {
			continue
		}
		seen[tag] = true
		if _, private := pb.mem.Object(tag).Owner.(engine.Private); private {
			continue
		}
		for cell := range pb.objects.snapshot(tag).Tagged() {
			if pb.objects.isOpen(tag) {
				pb.flushCell(tag, cell)
			}
		}
	}
}

func (pb *publisher) flushCell(tag memory.Tag, cell memory.Cell) {
	var cause *engine.Refusal
	isRuntime := false
	pb.operands.eachPart(cell.Value, func(part engine.Value) {
		if part.Kind() == memory.Poison {
			check(pb.m.RefusePoison(part))
		}
		if part.Kind() == memory.Runtime {
			isRuntime, cause = true, pb.operands.runtime(part).cause
		}
	})
	if !isRuntime {
		return
	}
	pb.cause = cause
	pb.reporter.report(cause)
	pb.exposure.storeEscapes([]engine.Value{cell.Value})
	if o := pb.objects.of(tag); pb.objects.isOpen(tag) {
		if o.synced == nil || o.synced.At(cell.Offset, cell.Size) != cell.Value {
			pb.sendCell(o, cell)
		}
		pb.pin(engine.Value{Bits: cell.Offset, Tag: tag}, cell.Size)
	}
}

// sendAll sends run time every change that cannot wait for an initializer.
func (pb *publisher) sendAll() {
	pb.units.end()
	pb.flushRuntimeValues()
	for _, live := range pb.mem.Changed() {
		if o := pb.objects.byTag.get(live.Pointer().Tag); o != nil {
			pb.sync(o)
		}
	}
	pb.flushErrno()
}
