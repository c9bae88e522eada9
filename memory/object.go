package memory

import (
	"errors"
	"slices"
)

// The ways in which an access can fail. The first five are undefined behaviour.
var (
	ErrNotPointer    = errors.New("access through a value that is not a pointer")
	ErrOutOfBounds   = errors.New("access out of bounds")
	ErrDead          = errors.New("access to an object whose lifetime has ended")
	ErrReadOnly      = errors.New("store to a constant")
	ErrUninitialized = errors.New("use of uninitialized bytes")
	ErrNotPlain      = errors.New("the bytes are not plain data")
	ErrShared        = errors.New("the bytes belong to run time")
	ErrLimit         = errors.New("the memory budget is spent")
)

// A Region says where an object lives.
type Region uint8

// The regions.
const (
	Static Region = iota
	Stack
	Heap
)

// Access says what may be done with an object ahead of run time.
type Access uint8

// The levels of access.
const (
	Open     Access = iota
	ReadOnly        // a constant: a store is undefined behaviour
	Fixed           // loads may fold, stores belong to run time
	Shared          // loads and stores belong to run time
)

// An Object is one allocation. Once freed it may be reused for another: hold its [Tag] instead.
type Object struct {
	// Owner is the creator's note of what the object is.
	Owner any

	size, align uint64
	born        uint64 // the epoch of creation; changes within it need no journal
	access      Access
	live        bool
	changed     bool
	forgotten   bool                // its uninitialized bytes hold what only run time knows
	fill        func(*Object) error // supplies the first contents of a static object
	pages       []*page

	// What a load reads comes last, next to the page of a small object.
	tag      Tag
	readable []*page // pages, or nil if a load must take the slow path
	onePage  [1]*page
}

// A smallObject is allocated together with its page. Following a pointer to it then touches
// three adjacent cache lines and not seven scattered ones.
type smallObject struct {
	Object
	inlinePage
}

func newObject(size uint64) *Object {
	if size > smallPage {
		return new(Object)
	}
	both := new(smallObject)
	both.onePage[0] = both.init(size)
	return &both.Object
}

// Pointer returns the address of o's first byte.
func (o *Object) Pointer() Value { return Value{Tag: o.tag} }

// Size returns o's length in bytes.
func (o *Object) Size() uint64 { return o.size }

// Align returns the alignment that o's address is sure to have.
func (o *Object) Align() uint64 { return o.align }

// Region returns where o lives.
func (o *Object) Region() Region { return o.tag.Region() }

// Access returns what may be done with o.
func (o *Object) Access() Access { return o.access }

// Memory is a set of objects.
type Memory struct {
	objects []*Object
	epoch   uint64 // a page may be written in place only in the epoch that copied it

	wordSize  uint64 // of a pointer
	wordShift uint8
	wordState uint64 // the states of a pointer's bytes
	bigEndian bool
	writes    uint64
	effort    uint64
	budget

	firstWrite  func(*Object)
	unknownLoad func(o *Object, offset, size uint64)
	free        []*Object
	vacant      []Tag     // for slots whose freed object was given back to the host
	buried      []*Object // freed, but older than a checkpoint
	changed     []*Object
	tainted     []Tag
	taintEpoch  uint64
	journal     []func()
	checkpoints []checkpoint
	mixed       [][8]Piece
	mixedIDs    map[[8]Piece]uint64
	zeroed      *page
	unset       *page
	spare       *page
}

// Config describes the target and the budget.
type Config struct {
	PointerSize uint64 // in bytes: 1, 2, 4 or 8
	BigEndian   bool
	Limit       uint64 // bytes that may be touched or spent on bookkeeping; 0 means no limit
}

// New returns an empty memory.
func New(config Config) *Memory {
	m := &Memory{
		objects:   []*Object{{tag: ^Tag(0)}}, // so that plain bits name no object
		epoch:     1,
		wordSize:  1,
		bigEndian: config.BigEndian,
		budget:    budget{limit: config.Limit},
		mixedIDs:  map[[8]Piece]uint64{},
		zeroed:    newBlankPage(plain),
		unset:     newBlankPage(unset),
	}
	for m.wordSize < min(config.PointerSize, 8) {
		m.wordSize, m.wordShift = m.wordSize*2, m.wordShift+1
	}
	m.wordState = inWord * eachByte >> (64 - 8*m.wordSize)
	if m.limit == 0 {
		m.limit = 1 << 62
	}
	return m
}

// Declare creates a static object, which no rollback removes. It is zero until first used;
// then fill, unless nil, stores its contents.
func (m *Memory) Declare(size, align uint64, access Access, owner any, fill func(*Object) error) *Object {
	if fill == nil {
		fill = func(*Object) error { return nil }
	}
	o := &Object{Owner: owner, size: size, align: align, access: access, live: true, fill: fill}
	o.tag = Tag(len(m.objects))<<slotShift | Tag(Pointer)
	m.objects = append(m.objects, o)
	return o
}

// prepare gives a static object its first contents, outside the journal.
func (m *Memory) prepare(o *Object) error {
	if o.fill == nil {
		return nil
	}
	if err := m.need(pageCount(o.size) * pointerCost); err != nil {
		return err
	}
	m.used += pageCount(o.size) * pointerCost
	fill, access, writes, tainted := o.fill, o.access, m.writes, len(m.tainted)
	o.fill, o.access, o.born, o.changed = nil, Open, m.epoch, true
	o.setBlank(m.zeroed)
	err := fill(o)
	o.access, o.born, o.changed = access, 0, false
	m.writes, m.tainted = writes, m.tainted[:tainted]
	if err != nil {
		o.fill = fill
	}
	o.disown()
	o.refresh()
	return err
}

// Allocate creates a stack or heap object whose bytes are uninitialized.
func (m *Memory) Allocate(region Region, size, align uint64, owner any) (*Object, error) {
	cost := emptyCost(size)
	if err := m.need(objectCost + cost); err != nil {
		return nil, err
	}
	m.used += cost
	o := m.takeSlot(size)
	o.tag = o.tag&^(3<<regionShift) | Tag(region)<<regionShift
	o.Owner, o.size, o.align, o.access = owner, size, align, Open
	o.live, o.changed = true, true
	m.writes++
	if size > pageSize {
		o.setBlank(m.unset)
		o.readable = o.pages
		m.effort += objectEffort + pageCount(size)
		return o, nil
	}
	o.onePage[0] = m.reuse(o.onePage[0], size)
	o.onePage[0].epoch, o.pages, o.readable = m.epoch, o.onePage[:], o.onePage[:]
	return o, nil
}

// emptyCost returns what a new stack or heap object takes besides [objectCost].
func emptyCost(size uint64) uint64 {
	switch {
	case size <= smallPage:
		return 0
	case size <= pageSize:
		return pageCost(size)
	}
	return pageHeader + pageCount(size)*pointerCost
}

func (m *Memory) takeSlot(size uint64) *Object {
	var o *Object
	if last := len(m.free) - 1; last >= 0 {
		o, m.free = m.free[last], m.free[:last]
	} else {
		o = newObject(size)
		m.place(o)
	}
	if o.born != m.epoch {
		o.born = m.epoch
		m.OnRollback(func() { m.recycle(o) })
	}
	return o
}

// place gives a new object a slot.
func (m *Memory) place(o *Object) {
	m.allocated++
	m.effort += objectEffort
	if last := len(m.vacant) - 1; last >= 0 {
		o.tag, m.vacant = m.vacant[last], m.vacant[:last]
		m.objects[o.tag.slot()] = o
		return
	}
	o.tag = Tag(len(m.objects))<<slotShift | Tag(Pointer)
	m.objects = append(m.objects, o)
}

// Free ends the lifetime of a stack or heap object.
func (m *Memory) Free(o *Object) {
	m.writes++
	if o.born == m.epoch || len(m.checkpoints) == 0 {
		m.refund(o.contentsCost())
		m.recycle(o)
		return
	}
	// A rollback may bring it back, so it is kept until the last checkpoint closes.
	cost := o.contentsCost()
	m.refund(cost)
	m.Hold(cost)
	m.buried = append(m.buried, o)
	o.live, o.readable = false, nil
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
	if len(o.pages) != 1 || o.pages[0].epoch != m.epoch {
		o.onePage[0] = nil // a snapshot or the journal may hold the page
	} else if len(m.free) >= maxIdle && cap(o.pages[0].data) > 2*smallPage {
		o.onePage[0] = nil // the budget no longer counts it
	}
	o.live, o.readable, o.pages, o.Owner = false, nil, nil, nil
	if o.tag.generation() < lastGeneration {
		o.tag += 1 << generationShift
		m.free = append(m.free, o)
	}
}

// maxIdle is how many freed objects are worth keeping whole for reuse.
const maxIdle = 256

// shed gives freed objects back to the host. Between checkpoints that would gain nothing, since
// the journal holds them.
func (m *Memory) shed() {
	excess := len(m.free) - maxIdle
	if excess <= 0 {
		return
	}
	for _, o := range m.free[:excess] {
		m.vacant = append(m.vacant, o.tag)
		m.vacate(o)
		o.tag = m.objects[0].tag // machine code may still guess this object for the slot's next one
	}
	m.free = slices.Delete(m.free, 0, excess)
}

// vacate empties a dead object's slot.
func (m *Memory) vacate(o *Object) {
	m.objects[o.tag.slot()] = m.objects[0]
	m.allocated--
}

// Object returns the live object that a tag names, or nil.
func (m *Memory) Object(t Tag) *Object {
	if t.Kind() == Pointer && t.slot() < uint64(len(m.objects)) {
		if o := m.objects[t.slot()]; o.tag == t && o.live {
			return o
		}
	}
	return nil
}

// SetAccess changes what may be done with o.
func (m *Memory) SetAccess(o *Object, access Access) {
	old := o.access
	o.access = access
	o.disown()
	o.refresh()
	if o.born != m.epoch {
		m.OnRollback(func() {
			o.access = old
			o.refresh()
		})
	}
}

func (o *Object) refresh() {
	o.readable = nil
	if o.live && o.fill == nil && o.access != Shared {
		o.readable = o.pages
	}
}
