package memory

import (
	"errors"

	"github.com/globalopt/globalopt/internal/memlayout"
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

	*paging
	born uint64 // the epoch of creation; changes within it need no journal
	tag  Tag    // from here on is all that a load from a packed object reads

	access  Access
	live    bool
	changed bool

	// For an object that started in the packed form; see packed.go.
	capacity   uint8
	packedSize uint8
	usable     uint8 // its size while it is packed and live or has a copy in that form, and otherwise 0
	alignShift uint8
}

// paging is what an object has unless it is packed.
type paging struct {
	size, align uint64
	forgotten   bool                // its uninitialized bytes hold what only run time knows
	fill        func(*Object) error // supplies the first contents of a static object
	pages       []*page
	readable    []*page // pages, or nil if a load must take the slow path
	onePage     [1]*page
}

// newPaging allocates a small object's page with it, so that the two share cache lines.
func newPaging(size uint64) *paging {
	if size > smallPage {
		return new(paging)
	}
	both := new(struct {
		paging
		inlinePage
	})
	both.onePage[0] = both.init(size)
	return &both.paging
}

// Pointer returns the address of o's first byte.
func (o *Object) Pointer() Value { return Value{Tag: o.tag} }

// Size returns o's length in bytes.
func (o *Object) Size() uint64 {
	if o.isPacked() {
		return uint64(o.packedSize)
	}
	return o.size
}

// Align returns the alignment that o's address is sure to have.
func (o *Object) Align() uint64 {
	if o.isPacked() {
		return 1 << o.alignShift
	}
	return o.align
}

// Region returns where o lives.
func (o *Object) Region() Region { return o.tag.Region() }

// Access returns what may be done with o.
func (o *Object) Access() Access { return o.access }

// Memory is a set of objects.
type Memory struct {
	objects []*Object
	history

	unknownLoad func(o *Object, offset, size uint64)
	free        [len(memlayout.Capacities)]idleList // by class
	newborn     *slotRun
	vacant      []Tag     // for slots whose freed object was given back to the host
	buried      []*Object // freed, but older than a checkpoint
	zeroed      *page
	unset       *page
	spare       *page
	copied      *Object // see pagedCopy
}

// Config describes the target and the budget.
type Config struct {
	PointerSize uint64 // in bytes: 1, 2, 4 or 8
	BigEndian   bool
	Limit       uint64 // bytes that may be touched or spent on bookkeeping; 0 means no limit
}

// New returns an empty memory.
func New(config Config) *Memory {
	return &Memory{
		objects: []*Object{{tag: ^Tag(0), paging: new(paging)}}, // so that plain bits name no object
		history: history{epoch: 1, encoding: newEncoding(config)},
		zeroed:  newBlankPage(plain),
		unset:   newBlankPage(unset),
	}
}

// Declare creates a static object, which no rollback removes. It is zero until first used;
// then fill, unless nil, stores its contents.
func (m *Memory) Declare(size, align uint64, access Access, owner any, fill func(*Object) error) *Object {
	if fill == nil {
		fill = func(*Object) error { return nil }
	}
	o := m.newStatic(size, access)
	o.Owner, o.access, o.live, o.paging = owner, access, true, &paging{size: size, align: align, fill: fill}
	o.tag = Tag(len(m.objects))<<slotShift | Tag(Pointer)
	m.objects = append(m.objects, o)
	return o
}

// prepare gives o its pages. For a static object that means its first contents, outside the journal.
func (m *Memory) prepare(o *Object) error {
	if o.isPacked() {
		if err := m.need(unpackedCost(o.Size())); err != nil {
			return err
		}
		m.unpack(o)
	}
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
	} else {
		o.copyConstant()
	}
	o.disown()
	o.refresh()
	return err
}

// Object returns the live object that a tag names, or nil.
func (m *Memory) Object(t Tag) *Object {
	if o := m.slotOf(t); o != nil && o.live {
		return o
	}
	return nil
}

// slotOf is [Memory.Object], but the object may be dead.
func (m *Memory) slotOf(t Tag) *Object {
	if objects := m.objects; t.slot() < uint64(len(objects)) && objects[t.slot()].tag == t {
		return objects[t.slot()]
	}
	return nil
}

// SetAccess changes what may be done with o.
func (m *Memory) SetAccess(o *Object, access Access) {
	m.unpack(o)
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

// refresh opens or closes the fast paths to o, after a change to what may be done with it.
func (o *Object) refresh() {
	if o.isPacked() {
		if o.usable = 0; o.live {
			o.usable = o.packedSize
		}
		return
	}
	if o.readable = nil; o.access != ReadOnly {
		o.dropCopy()
	}
	if o.live && o.fill == nil && o.access != Shared {
		o.readable = o.pages
	}
}
