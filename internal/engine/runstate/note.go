package runstate

import "github.com/globalopt/globalopt/memory"

// A Note says what one op has met so far. Machine code covers only that, and stops at anything
// else, so a note that is out of date costs time and changes no result.
type Note struct {
	Seen  Seen
	Stops uint8 // how often machine code has stopped at it, up to a limit
	Size  uint8 // of the first packed object that the op accessed
	// Object is the first one with pages that the op accessed.
	Object *memory.Object
}

// Seen is a set of cases.
type Seen uint16

// The cases.
const (
	Linked    Seen = 1 << iota // a call has a callee that needs no general path
	Ran                        // an op that makes a stack object, or starts its lifetime
	Stops                      // machine code often stops at the op, with nothing new to note
	Pointers                   // an operand, or the value that is loaded or stored
	Undefined                  // likewise, with undefined bits
	Plain                      // the value that is loaded or stored, such as a null pointer
	Apart                      // pointers into two objects are compared

	Packed    // an object in the packed form
	ManySizes // and not always of one size
	Unaligned // and bytes that are not aligned
	Interior  // and a pointer that is not to its start, or an offset that is not constant

	Paged       // an object with pages
	ManyObjects // and not always the same
	States      // a page that may have other bytes than plain ones
	ManyTags    // a page that points to several objects
	Detached    // a page whose bytes do not follow it
)

// Has reports whether any of the cases is in the set.
func (s Seen) Has(cases Seen) bool { return s&cases != 0 }
