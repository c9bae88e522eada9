// Package image reads a machine's memory back as symbols for the Go linker.
//
// An object becomes bytes, relocations and a pointer mask for the collector. Code and type
// descriptors are not made here: a relocation names the ones that the compiler has emitted, and
// an object that needs one which cannot be found is refused. An itab is made if there is none.
package image

import "github.com/globalopt/globalopt/internal/golang/source"

// An Object is the contents of a symbol.
type Object struct {
	Name     string
	Class    Class
	Size     int64
	Align    int64  // if more than a word's is needed
	Data     []byte // up to the last byte that is not zero
	Relocs   []Reloc
	Pointers []byte // a bit for each word that the collector must look at; unset for a variable
}

// A Class says where an object comes from.
type Class uint8

// The classes.
const (
	Block    Class = iota // a new symbol
	Constant              // a new symbol that is never written
	Itab                  // a new symbol that the runtime must know as the methods of a type for an interface
	Variable              // new contents for a symbol that the compiler has emitted
	State                 // the same, for one that no initializer uses
)

// A Reloc is a pointer in an object.
type Reloc struct {
	Offset, Add int64
	Target      Target
	Weak        bool // the linker may drop the target
}

// A Target is a symbol that may belong to any package.
type Target struct {
	Name string
	Code bool
	Hash string // if the linker knows it by its contents
	// Dynamic names the type that an interface holds, if the symbol is the first word of one.
	Dynamic string
}

// Symbols answers questions about what the compiler has emitted.
type Symbols interface {
	// Find returns the function, type, itab or init task of a name.
	Find(name string) (Target, bool)
	// Literals returns the compiled copies of the function literals that start on a line.
	Literals(pkg *source.Package, file string, line int) []string
	// Closures returns the code of all the function literals, in any package, that start on a line of
	// a file of some name. It leaves out the functions that [source.Split] adds.
	Closures(file string, line int) []string
	// Twins pairs the closures in the function of each initializer with those that the compiler has
	// for the same code in its own function. It reports the initializers for which that fails.
	// mayBeLate is nil or [source.Program.MayInlineLate].
	Twins(pkg *source.Package, mayBeLate func(*source.Initializer, string) bool) (twins map[string]string, unpaired map[*source.Initializer]bool)
	// Uses returns the names of the package's symbols that one of its functions refers to.
	Uses(pkg *source.Package, function string) []string
	// Calls reports whether one of a package's functions refers to the code of another, in any package.
	Calls(pkg *source.Package, function, callee string) bool
	// InstanceUses is Uses for the code of a generic function, which any package may have emitted.
	InstanceUses(function string) []string
	// LaidOut reports whether the compiler gave a variable contents, and if so whether the code
	// that initializes the package's variables leaves them alone.
	LaidOut(pkg *source.Package, variable string) (partly, wholly bool)
	// Pointers returns the symbols to which the compiler's data for a symbol points, by offset.
	Pointers(pkg *source.Package, symbol string) map[int64]string
}

// An Image is the data of a program.
type Image struct {
	// Objects has each variable, and what it is the first to lead to, under the variable's package.
	Objects map[*source.Package][]*Object
	// Maps has the objects that describe a map, under the package whose start-up must fill it.
	Maps map[*source.Package][]string
	// Blocks has the objects that describe a block, under the package whose start-up must allocate it.
	Blocks map[*source.Package][]string
	// Redirects has the functions whose first uses are copied in.
	Redirects []Redirect
}
