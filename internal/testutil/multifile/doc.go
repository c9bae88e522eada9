// Package multifile generates programs of three files whose start-up code shares state.
//
// A program combines a few idioms: a counter, a singleton, a registry, a table. One file owns
// each. All three use them from constructors, from main and from destructors, and print what
// they see. The seed also picks priorities, the link order and the optimization level, and whether
// a file is C, lies in a shared library or is left unfolded.
//
// The programs are correct, and their output does not depend on what a compiler may initialize
// early. A C++ variable with a dynamic initializer is used only once that has run, and no object
// is used after its destructor. All other state is used at any time, and so before its owner's
// constructors as well.
//
// The programs are for Linux with glibc. They include no system header, so that they compile
// quickly. This package only writes them; its tests build them with and without folding:
//
//	go test ./internal/testutil/multifile -run FoldedProgramsBehaveAlike -v -timeout 0 -programs 1000
//
// With -link they are built with -flto, and folded at the link too. The programs of
// [GenerateFirstUses] have a test of their own: -run FirstUses -first-uses 1000.
package multifile
