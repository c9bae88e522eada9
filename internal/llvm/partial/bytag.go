package partial

import (
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// A tagIndex finds objects' records by their tags. It keeps most by their slots in memory: among a
// hundred thousand, a hash map misses the processor's cache at each use.
type tagIndex struct {
	bySlot []*object
	others map[memory.Tag]*object // those whose slot is taken, or far past the rest
}

func slotOf(tag memory.Tag) uint64 { return uint64(tag >> memlayout.SlotShift) }

// get returns nil if there is no record.
func (x *tagIndex) get(tag memory.Tag) *object {
	if slot := slotOf(tag); slot < uint64(len(x.bySlot)) && x.bySlot[slot] != nil && x.bySlot[slot].tag == tag {
		return x.bySlot[slot]
	}
	return x.others[tag]
}

// add takes a record for a new tag, of which there are count so far.
func (x *tagIndex) add(o *object, count int) {
	slot := slotOf(o.tag)
	if length := uint64(len(x.bySlot)); slot >= length && slot < 64*uint64(count+1) {
		x.bySlot = append(x.bySlot, make([]*object, max(slot+1-length, length))...)
	}
	switch {
	case slot < uint64(len(x.bySlot)) && x.bySlot[slot] == nil:
		x.bySlot[slot] = o
	case x.others == nil:
		x.others = map[memory.Tag]*object{o.tag: o}
	default:
		x.others[o.tag] = o
	}
}

func (x *tagIndex) remove(o *object) {
	if slot := slotOf(o.tag); slot < uint64(len(x.bySlot)) && x.bySlot[slot] == o {
		x.bySlot[slot] = nil
	}
	delete(x.others, o.tag)
}
