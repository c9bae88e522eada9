package multifile

// HeaderName is the name by which every file includes [Program.Header].
const HeaderName = "shared.h"

// A Program is its sources and the way to build them.
type Program struct {
	Header    string
	Files     []File   // in link order
	Optimized bool     // the folded build uses -O2, not -O0
	Idioms    []string // what it is made of, for messages
}

// A File is one translation unit.
type File struct {
	Name     string // ends in .c or .cpp
	Source   string
	Flags    []string // what every compilation of it needs
	Library  bool     // it forms a shared library, which the executable links
	Unfolded bool     // the folded build takes it from the plain compiler
}
