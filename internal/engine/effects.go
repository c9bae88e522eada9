package engine

import "slices"

// Effects bounds what a library function does at run time. The zero Effects allows anything.
// Every analysis of code that stays reads this, and none knows a function by its name.
type Effects struct {
	// Known promises that the function touches the program's memory only through its arguments
	// and through pointers that escaped earlier, and calls back only what is reachable that way
	// and the program's own allocator. For a variable it promises that it points only to such memory.
	Known bool

	// Args says what the function does with each argument.
	Args Uses
	// Bounds says which arguments are only read or written for a known number of bytes. The function
	// follows no pointer that it finds there and keeps none of them, though it may return the first.
	Bounds Bounds
	// StringSize, if not zero, is the size of a string that the first argument points to. The function
	// touches only those bytes and the string's characters. It may return an address among them, and
	// keeps one only in their first word.
	StringSize uint64

	// What it may do besides.

	Locale           bool // change the locale, unless its last argument is null
	Rounding         bool // change the rounding mode
	Threads          bool // start a thread
	Exits            bool // run the exit handlers
	Yields           bool // synchronize with threads, or call what another module installed, such as a stream's buffer
	CopiesPointers   bool // put the bytes that it [Reads] where the program can find the pointers among them
	CallsOperatorNew bool // call the program's own operator new and delete

	// What it is sure to do.

	BytesOnly     bool // it takes memory for plain bytes: it follows no pointer, calls no function and takes no lock that it finds there
	CallsNothing  bool // it may follow pointers, but calls no function that it finds, and keeps none
	Inspects      bool // it only measures, compares or prints the arguments that do not escape
	Allocates     bool // its result is a new heap block
	AtThreadExit  bool // the handler that it registers runs when the thread ends, not the process
	SetsUpStreams bool // it is <iostream>'s set-up, which throws nothing, which each file repeats, and whose order the program cannot tell

	// Links, if not zero, says that it takes one node, reads only that many words of it and of the nodes
	// that those point to, and returns one of these nodes.
	Links uint8
}

// RegistersExitHandler reports whether the first argument is a function to be run at exit.
func (e Effects) RegistersExitHandler() bool { return e.Args.At(0) == UsesAtExit }

// A Bound is the most that a library function touches through an argument.
type Bound struct {
	Arg       int
	Size      uint64
	SizeArg   int // if not zero, the argument that gives the size
	OnlyReads bool
}

// Bounds lists the bounds of a function's arguments.
type Bounds []Bound

// The bounds of memcpy and memset.
var (
	CopyBounds = Bounds{{Arg: 0, SizeArg: 2}, {Arg: 1, SizeArg: 2, OnlyReads: true}}
	FillBounds = CopyBounds[:1]
)

// Of returns the bound of an argument, or the zero Bound.
func (b Bounds) Of(arg int) Bound {
	if i := slices.IndexFunc(b, func(bound Bound) bool { return bound.Arg == arg }); i >= 0 {
		return b[i]
	}
	return Bound{}
}

// A Use is the most that a library function does with one argument.
type Use uint8

// The uses.
const (
	// Escapes: the argument and all that it leads to may be read, written, called, freed or kept.
	Escapes Use = iota
	// Ignores: it is neither dereferenced nor kept. This is the use of a number.
	Ignores
	// Reads: its bytes are read, pointers among them are not followed, and it is not kept or returned.
	Reads
	// ReadsDeep: it and all that it leads to are read, and none of that is kept or returned.
	ReadsDeep
	// Writes: its bytes are read and written. It is not kept or returned, and is given no pointer
	// into the program's memory.
	Writes
	// ReadsFormat: it is read as a printf format. The later arguments are read too, unless the format
	// may hold %n or %p, and then they escape.
	ReadsFormat
	// UsesAtExit: it is kept, and used only when the program exits.
	UsesAtExit
)

// Uses lists a function's use of each argument. The last stands for all later arguments too.
type Uses []Use

// The commonest lists.
var (
	NoArgs     Uses // also that of a variable
	AllEscape  = Uses{Escapes}
	AllIgnored = Uses{Ignores}
)

// At returns the use of argument i. Where the list is empty, every argument escapes.
func (u Uses) At(i int) Use {
	switch {
	case len(u) == 0:
		return Escapes
	case i < len(u):
		return u[i]
	case u[len(u)-1] == ReadsFormat:
		return Reads
	}
	return u[len(u)-1]
}

// Include reports whether some argument has one of the given uses.
func (u Uses) Include(uses ...Use) bool {
	for i := range max(len(u), 1) {
		if slices.Contains(uses, u.At(i)) {
			return true
		}
	}
	return false
}

// IsFormatted reports whether argument i is one that a printf format describes.
func (u Uses) IsFormatted(i int) bool { return slices.Contains(u[:min(i, len(u))], ReadsFormat) }

// Known returns the model of a library function that touches the program only through its
// arguments. With a nil eval its calls always stay.
func Known(args Uses, eval func(*Call)) *Model {
	return &Model{Eval: eval, Effects: Effects{Known: true, Args: args}}
}

// CallingNothing sets [Effects.CallsNothing] and returns the model, which may be nil.
func (m *Model) CallingNothing() *Model {
	if m != nil {
		m.Effects.CallsNothing = true
	}
	return m
}
