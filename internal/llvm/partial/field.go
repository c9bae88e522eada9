package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/summary"
	"github.com/globalopt/globalopt/memory"
)

// Kept code that uses only some fields of an object is given only those, and what they point to.
// So one run-time string in a singleton does not take the rest of it along.

// A span is a range of an object's bytes.
type span struct {
	start, end uint64
	kind       summary.AccessKind
}

func (s span) overlaps(offset, size uint64) bool { return offset < s.end && s.start < offset+size }

// touch accounts for kept code that has a footprint at an address. If it reports false, the
// caller must account for a use of the whole object.
func (x *exposure) touch(words []engine.Value, footprint summary.Footprint) bool {
	if len(words) != 1 || !x.isDivisible(words[0]) {
		return false
	}
	o := x.objects.of(words[0].Tag)
	spans := spansOf(footprint, words[0], x.mem.Object(o.tag).Size())
	if !x.noteSpans(o, spans) {
		return false
	}
	spans = slices.DeleteFunc(spans, func(s span) bool {
		return x.publisher.isPinned(engine.Value{Tag: o.tag, Bits: s.start}, s.end-s.start)
	})
	if len(spans) > 0 {
		x.publisher.publish(o.tag)
		x.escapeContents(o, spans)
	}
	for _, s := range spans {
		if s.kind != summary.Load && x.objects.isOpen(o.tag) {
			x.publisher.pin(engine.Value{Tag: o.tag, Bits: s.start}, s.end-s.start)
		}
	}
	if footprint.Writes() {
		x.reporter.recordKept(o.global)
	}
	return true
}

// isDivisible reports whether p points into an object that folded code has to itself.
func (x *exposure) isDivisible(p engine.Value) bool {
	const largest = 16 << 10 // bytes; each touch goes through all of the object's pointers
	if p.Kind() != memory.Pointer || p.Tag == x.m.Errno().Pointer().Tag || !x.objects.isOpen(p.Tag) {
		return false
	}
	live := x.mem.Object(p.Tag)
	if live.Size() > largest || live.IsForgotten() || x.comdat != nil {
		return false
	}
	o := x.objects.of(p.Tag)
	return !o.isAdopted && (o.global == nil || x.outside.reach == nil || !x.outside.reach.IsReachable(o.global))
}

// spansOf places a footprint in an object. What falls outside is meant for another, which the code may be given too.
func spansOf(footprint summary.Footprint, p engine.Value, size uint64) (spans []span) {
	for _, a := range footprint {
		start := int64(p.Bits) + a.Offset
		if end := min(start+int64(min(a.Size, 1<<62)), int64(size)); max(start, 0) < end {
			spans = append(spans, span{uint64(max(start, 0)), uint64(end), a.Kind})
		}
	}
	return spans
}

// noteSpans records where kept code loads, and where it edits strings. It reports false if the
// code may load a string's pointer to its own characters, since nothing says how far from there it would go.
func (x *exposure) noteSpans(o *object, spans []span) bool {
	for _, s := range spans {
		switch {
		case s.kind == summary.EditString && !slices.Contains(o.ownAddresses, s.start):
			push(x.mem, &o.ownAddresses, s.start)
		case (s.kind == summary.Load || s.kind == summary.Update) && !slices.Contains(o.loaded, s):
			push(x.mem, &o.loaded, s)
		}
	}
	return !slices.ContainsFunc(o.loaded, func(s span) bool { return x.holdsOneOf(s, o.ownAddresses) })
}

func (x *exposure) holdsOneOf(s span, addresses []uint64) bool {
	return slices.ContainsFunc(addresses, func(at uint64) bool { return s.overlaps(at, x.m.Layout.PointerSize()) })
}

// escapeContents hands over what the pointers in some spans lead to. That goes for bytes that are
// stored to as well, since the store may not happen. It widens the spans so that they tear no pointer.
func (x *exposure) escapeContents(o *object, spans []span) {
	for cell := range x.objects.snapshot(o.tag).Tagged() {
		isTouched := false
		for i, s := range spans {
			if s.overlaps(cell.Offset, cell.Size) {
				isTouched, spans[i].start, spans[i].end = true, min(s.start, cell.Offset), max(s.end, cell.Offset+cell.Size)
			}
		}
		if isOwnText := cell.Value.Tag == o.tag && slices.Contains(o.ownAddresses, cell.Offset); isTouched && !isOwnText {
			x.storeEscapes([]engine.Value{cell.Value})
		}
	}
}
