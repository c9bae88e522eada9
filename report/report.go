// Package report describes what folding did to a module, and why the rest stays at run time.
//
// A [Report] describes it twice: by [Constructor], as the loader sees start-up, and by
// [Variable], as the programmer does. It holds no times or host paths of its own, so the same input
// and options give the same report everywhere.
//
// The JSON form is versioned by [Format]. Within a format, fields and the values of the string
// types may be added, but none is removed or changes its meaning.
package report

import "fmt"

// A Report is the outcome of folding one module.
type Report struct {
	Format       int           `json:"format"`
	Input        string        `json:"input"`
	Language     Language      `json:"language,omitempty"`  // empty for LLVM IR
	Target       string        `json:"target,omitempty"`    // the module's triple; for Go, GOARCH
	Changed      bool          `json:"changed"`             // the output differs from the input
	Steps        uint64        `json:"steps"`               // instructions that no longer run at start-up
	BytesAdded   int64         `json:"bytesAdded"`          // growth of the program's initialized data
	Constructors []Constructor `json:"constructors"`        // in the order in which they run
	Variables    []Variable    `json:"variables"`           // those that start-up code sets, in the module's order
	FirstUses    []Variable    `json:"firstUses,omitempty"` // what is computed when it is first needed
	Warnings     []Cause       `json:"warnings"`            // the causes that point to a bug

	Footprint *Footprint `json:"footprint,omitempty"` // only for a target without an operating system

	// A compiler launcher adds the report's place in the build.
	Output  string   `json:"output,omitempty"`  // the object or the program, as the command names it
	Bitcode bool     `json:"bitcode,omitempty"` // the object is bitcode, which a link may fold further
	Merged  []string `json:"merged,omitempty"`  // of a link: the objects that it has folded, without their folders
}

// A Footprint is the change, in bytes, in what firmware takes of a device's two memories.
type Footprint struct {
	// Flash is the data added and an estimate of the code added. The code that folding removes is not taken off.
	Flash int64 `json:"flash"`
	// RAM counts variables and heap blocks, without the allocator's own overhead.
	RAM int64 `json:"ram"`
}

// A Language is that of a report's input.
type Language string

// Go marks the report of some Go packages. Its constructors are their initializers.
const Go Language = "go"

// Complete reports whether no start-up work at all is left in the module.
func (r *Report) Complete() bool {
	for _, c := range r.Constructors {
		if c.State != Folded {
			return false
		}
	}
	return true
}

// A State says how much of a constructor, or of a variable's initialization, is left.
type State string

// The states.
const (
	Folded  State = "folded"  // nothing runs
	Rebuilt State = "rebuilt" // the results are data, but heap blocks are allocated and copied
	Copied  State = "copied"  // a variable's value is computed, and copied in at start-up
	Split   State = "split"   // part of a constructor is data and part of it runs
	Kept    State = "kept"    // a constructor is untouched; a variable is set by code that runs
)

// A Symbol names a function or variable.
type Symbol struct {
	Name        string   `json:"name"`              // demangled
	LinkageName string   `json:"linkageName"`       // as in the module, without the @
	Declared    Position `json:"declared,omitzero"` // in the source program; needs debug information
}

// A Constructor is one function that runs at start-up.
type Constructor struct {
	Symbol
	Package       string   `json:"package,omitempty"` // its import path, in a Go program
	Priority      int      `json:"priority"`
	State         State    `json:"state"`
	Steps         uint64   `json:"steps"`                   // instructions evaluated ahead of time
	StepsLeft     uint64   `json:"stepsLeft,omitempty"`     // an estimate of those that still run, in a Go program
	Written       []string `json:"written,omitempty"`       // linkage names of the variables that they set
	StaticBlocks  int      `json:"staticBlocks,omitempty"`  // heap blocks that became data
	RebuiltBlocks int      `json:"rebuiltBlocks,omitempty"` // heap blocks that it allocates and copies
	Causes        []Cause  `json:"causes,omitempty"`        // why code is left, in the order met
}

// A Variable is a global that start-up code sets. Its state is never [Split].
type Variable struct {
	Symbol
	State       State  `json:"state"`
	Constructor string `json:"constructor,omitempty"` // linkage name of the first that sets it
	Steps       uint64 `json:"steps"`                 // its share of the steps saved
	BytesAdded  int64  `json:"bytesAdded"`
	Cause       *Cause `json:"cause,omitempty"` // why it is kept or copied
}

// A Cause says why some code stays at run time.
type Cause struct {
	Reason      Reason  `json:"reason"`
	Detail      string  `json:"detail"`                // names the culprit, such as "@getenv"
	Remedy      string  `json:"remedy,omitempty"`      // what would let it fold
	Instruction string  `json:"instruction,omitempty"` // the one that could not be evaluated
	Stack       []Frame `json:"stack,omitempty"`       // innermost first
	// Omitted counts the frames left out of the middle of a long Stack.
	Omitted int `json:"omitted,omitempty"`
	// Root is the cause that this one follows from, if any.
	Root Root `json:"root,omitzero"`
	// RootInitializer is the one that is kept for the Root, in a Go program.
	RootInitializer Symbol `json:"rootInitializer,omitzero"`
}

// A Root is a cause that follows from no other.
type Root struct {
	Reason Reason `json:"reason"`
	Detail string `json:"detail"`
}

// A Frame is one call in progress.
type Frame struct {
	Function string   `json:"function"`        // demangled
	IR       Position `json:"ir,omitzero"`     // in the module's text
	Source   Position `json:"source,omitzero"` // in the source program; needs debug information
}

// A Position is a place in a file. Lines and columns count from 1; 0 is unknown.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// String returns "file:line:column", or the file alone if the line is unknown.
func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}
