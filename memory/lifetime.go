package memory

import (
	"slices"
	"unsafe"

	"github.com/globalopt/globalopt/internal/memlayout"
)

// Allocate creates a stack or heap object whose bytes are uninitialized.
func (m *Memory) Allocate(region Region, size, align uint64, owner any) (*Object, error) {
	var class uint8
	cost := uint64(0)
	if m.mayPack(size, align) {
		class = memlayout.ClassOf(size)
	} else {
		cost = emptyCost(size)
	}
	if err := m.need(slotCost(memlayout.Capacities[class]) + cost); err != nil {
		return nil, err
	}
	m.used += cost
	o := m.takeSlot(class, size)
	o.tag = o.tag&^(3<<regionShift) | Tag(region)<<regionShift
	o.Owner, o.access, o.live, o.changed = owner, Open, true, true
	m.writes++
	if class != 0 {
		o.startPacked(size, align)
	} else {
		m.startPaged(o, size, align)
	}
	return o, nil
}

func (m *Memory) startPaged(o *Object, size, align uint64) {
	o.size, o.align = size, align
	if size > pageSize {
		o.setBlank(m.unset)
		m.effort += objectEffort + pageCount(size)
	} else {
		o.onePage[0] = m.reuse(o.onePage[0], size)
		o.onePage[0].epoch, o.pages = m.epoch, o.onePage[:]
	}
	o.readable = o.pages
}

// takeSlot returns an idle object of a class, or a new one, which a rollback will free.
func (m *Memory) takeSlot(class uint8, size uint64) *Object {
	var o *Object
	switch idle := &m.free[class]; {
	case idle.length > 0:
		o = m.objects[idle.newest]
		idle.newest, idle.length = *o.nextIdle(), idle.length-1
	case class != 0:
		o = m.place(newPacked(class))
	default:
		o = m.place(&Object{paging: newPaging(size)})
	}
	if o.born != m.epoch {
		o.born = m.epoch
		m.freeOnRollback(o.tag.slot())
	}
	return o
}

// place gives a new object a slot.
func (m *Memory) place(o *Object) *Object {
	m.allocated += slotCost(o.capacity)
	m.effort += objectEffort
	if last := len(m.vacant) - 1; last >= 0 {
		o.tag, m.vacant = m.vacant[last], m.vacant[:last]
		m.objects[o.tag.slot()] = o
		return o
	}
	if len(m.objects) == cap(m.objects) { // append's smaller steps would leave five times as much garbage
		m.objects = append(make([]*Object, 0, 2*len(m.objects)), m.objects...)
	}
	o.tag = Tag(len(m.objects))<<slotShift | Tag(Pointer)
	m.objects = append(m.objects, o)
	return o
}

// A slotRun is a range of slots whose objects were all born in one epoch. They share one entry in
// the journal, where one each would take a third as much room as a small object does.
type slotRun struct{ epoch, from, end uint64 }

func (m *Memory) freeOnRollback(slot uint64) {
	switch run := m.newborn; {
	case len(m.checkpoints) == 0:
	case run != nil && run.epoch == m.epoch && slot == run.end:
		run.end++
	case run != nil && run.epoch == m.epoch && slot == run.from-1:
		run.from--
	default:
		run := &slotRun{m.epoch, slot, slot + 1}
		m.newborn = run
		m.OnRollback(func() {
			for _, o := range slices.Backward(m.objects[run.from:run.end]) {
				m.recycle(o)
			}
		})
	}
}

// Free ends the lifetime of a stack or heap object.
func (m *Memory) Free(o *Object) {
	m.writes++
	cost := o.contentsCost()
	if m.refund(cost); o.born == m.epoch || len(m.checkpoints) == 0 {
		m.recycle(o)
		return
	}
	// A rollback may bring it back, so it is kept until the last checkpoint closes.
	m.Hold(cost)
	m.buried = append(m.buried, o)
	o.live = false
	o.refresh()
	m.OnRollback(func() {
		o.live, m.buried = true, m.buried[:len(m.buried)-1]
		o.refresh()
	})
}

// recycle makes every pointer to o stale and offers its slot for reuse.
func (m *Memory) recycle(o *Object) {
	if !o.live {
		return
	}
	var class uint8
	if o.capacity != 0 {
		class = memlayout.ClassOf(uint64(o.capacity))
		m.dropPaging(o)
	} else {
		if len(o.pages) != 1 || o.pages[0].epoch != m.epoch {
			o.onePage[0] = nil // a snapshot or the journal may hold the page
		} else if m.free[0].length >= maxIdle && cap(o.pages[0].data) > 2*smallPage {
			o.onePage[0] = nil // the budget no longer counts it
		}
		o.readable, o.pages = nil, nil
	}
	o.live, o.usable, o.Owner = false, 0, nil
	if o.tag.generation() < lastGeneration {
		o.tag += 1 << generationShift
		idle := &m.free[class]
		*o.nextIdle() = idle.newest
		idle.newest, idle.length = o.tag.slot(), idle.length+1
	}
}

// dropPaging undoes [Memory.unpack] for a dead object.
func (m *Memory) dropPaging(o *Object) {
	if o.capacity != 0 && !o.isPacked() {
		m.allocated -= unpackedCost(o.size)
		o.paging = &noPages
	}
}

// An idleList links freed objects by their slots. The links are in the objects, so that freeing a
// large heap takes no more memory.
type idleList struct {
	newest uint64
	length int
}

// nextIdle returns the link of a freed object, which takes the place of something that it no longer needs.
func (o *Object) nextIdle() *uint64 {
	if !o.isPacked() {
		return &o.align
	}
	return (*uint64)(unsafe.Add(unsafe.Pointer(o), unsafe.Sizeof(*o)))
}

// maxIdle is how many freed objects of a class are worth keeping whole for reuse.
const maxIdle = 256

// shed gives all but the newest freed objects back to the host.
func (m *Memory) shed() {
	for class := range m.free {
		idle := &m.free[class]
		if idle.length <= maxIdle {
			continue
		}
		m.vacant = slices.Grow(m.vacant, idle.length-maxIdle)
		for i, slot := 0, idle.newest; i < idle.length; i++ {
			o := m.objects[slot]
			if slot = *o.nextIdle(); i >= maxIdle {
				m.vacant = append(m.vacant, o.tag)
				m.vacate(o)
				o.tag = m.objects[0].tag // machine code may still guess this object for the slot's next one
			}
		}
		idle.length = maxIdle
	}
}

// vacate empties a dead object's slot.
func (m *Memory) vacate(o *Object) {
	m.dropPaging(o)
	m.objects[o.tag.slot()] = m.objects[0]
	m.allocated -= slotCost(o.capacity)
}
