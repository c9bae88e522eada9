package multifile

// An idiom is one way in which files share state. Its texts are templates: see [generator.expand].
type idiom struct {
	name     string
	cxx      bool // only C++ can define it or name it
	ready    readiness
	lifetime lifetime

	header  string // types, and definitions that every file has
	exports string // declarations for the header, unless the owner keeps the state private
	source  string // definitions in the file that owns it

	// Uses and the state are expressions of type u32. The state depends on all that uses change.
	uses  []use
	state string
	// Globals are C++ variables that use the idiom just by being defined, in any file.
	// Only an idiom that is ready from the start can have them.
	globals []string
}

// A use is an expression, and what must be defined before it in the same file.
type use struct{ expression, needs string }

func expressions(texts ...string) []use {
	uses := make([]use, len(texts))
	for i, text := range texts {
		uses[i].expression = text
	}
	return uses
}

// A readiness says from when a correct program may use an idiom.
type readiness int

const (
	fromTheStart readiness = iota // it needs no dynamic initializer, or runs one on first use
	afterHeader                   // the header initializes it, in each C++ file
	afterOwner                    // an initializer in the owner's file does
	fromMain                      // its initializer is unordered, as a template's static member's is
)

// A lifetime says until when a correct program may use an idiom.
type lifetime int

const (
	forever       lifetime = iota // nothing destroys it
	outlivesUsers                 // it is destroyed after every object whose constructor used it
	untilExit                     // it may be destroyed before any other object
)

// An instance is an idiom in a program.
type instance struct {
	*idiom
	prefix   string // starts each of its names
	owner    *unit
	private  bool        // its definitions are static, so other files must call into the owner
	priority priority    // of its initializer, if it is ready afterOwner
	earlier  []*instance // those that it may build on
}

// A priority orders constructors: the lower runs first.
type priority int

const defaultPriority priority = 65535

// A moment is when and where a piece of start-up code runs.
type moment struct {
	unit        *unit
	priority    priority
	initializer bool // it initializes a C++ variable, and is no constructor function
}

// readyAt reports whether start-up code may use the instance at m.
func (in *instance) readyAt(m moment) bool {
	switch in.ready {
	case fromTheStart:
		return true
	case afterHeader:
		return m.initializer && m.priority == defaultPriority
	case afterOwner:
		if in.owner.library != m.unit.library {
			return in.owner.library // a library starts before the executable, whatever the priorities
		}
		// Within a file, the idioms are defined before the code that uses them.
		return m.priority > in.priority || m.priority == in.priority && m.initializer && m.unit == in.owner
	}
	return false
}

// alwaysUsable reports whether code that may run at any time can use the instance.
func (in *instance) alwaysUsable() bool {
	return in.ready == fromTheStart && in.lifetime == forever
}

// visibleIn reports whether code in u can name the instance.
func (in *instance) visibleIn(u *unit) bool {
	return (u.cxx || !in.cxx) && (u == in.owner || !in.private)
}
