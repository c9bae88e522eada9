package memory

import "github.com/globalopt/globalopt/internal/memlayout"

// Tables of methods and string literals are small constants, and a load from one often decides a
// branch. So besides its page, such an object has a copy of its bytes in the packed form, which a
// load reaches three steps sooner. Nothing writes to the copy: it is dropped for good if the object
// is ever to change.

// newStatic returns a static object, with room for a copy if it is a small constant.
func (m *Memory) newStatic(size uint64, access Access) *Object {
	if access != ReadOnly || size == 0 || !m.mayPack(size, 1) {
		return new(Object)
	}
	return newPacked(memlayout.ClassOf(size))
}

// copyConstant makes the copy of an object that has just been filled, if it has room and the packed form can hold its bytes.
func (o *Object) copyConstant() {
	if o.capacity == 0 || o.access != ReadOnly || o.forgotten {
		return
	}
	p := o.pages[0]
	if p.statesIn(0, o.size)&^(inWord|unset) != 0 {
		return
	}
	data, marks := o.cells()
	copy(data, p.data)
	copy(marks, p.state)
	for at := uint64(0); at < o.size; at += 8 {
		if p.state[at] == inWord {
			poke(marks, at, 8, uint64(p.tagAt(at/8)))
		}
	}
	o.usable = uint8(o.size)
}

// dropCopy is for an object with pages, before its contents or its access change.
func (o *Object) dropCopy() { o.usable = 0 }
