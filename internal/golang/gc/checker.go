package gc

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
)

// Checker returns the release whose parser and type checker are part of this executable. That of
// Go 1.26 can read the standard library of Go 1.27, and promoted fields in literals, with some
// help. It cannot read a program's own generic methods.
func Checker() Release { return Release(build.Default.ReleaseTags[len(build.Default.ReleaseTags)-1]) }

// Checkable returns a version of the language, or the newest that the [Checker] knows if that is older.
func Checkable(language string) string {
	if version.Compare(language, string(Checker())) > 0 {
		return string(Checker())
	}
	return language
}

// Explain adds the likely cause to an error in code that the release's own compiler accepts.
func (r Release) Explain(err error) error {
	if Checkable(string(r)) == string(r) {
		return err
	}
	return fmt.Errorf("%w (globalopt was built with %s; for what is new in %s, build it with that)", err, Checker(), r)
}

// randPath is the one standard package that has a generic method.
const randPath = "math/rand/v2"

// Readable returns a file of a standard package in a form that the [Checker] accepts, with every
// line in its place.
func Readable(path string, text []byte) []byte {
	if path != randPath || Checker() != go126 {
		return text
	}
	text = bytes.Replace(text, []byte("func (r *Rand) N[Int intType](n Int)"), []byte("func randN[Int intType](r *Rand, n Int)"), 1)
	return bytes.Replace(text, []byte("globalRand.N(n)"), []byte("randN(globalRand, n)"), 1)
}

const randDeclarations = `package rand

type Source interface{ Uint64() uint64 }
type Rand struct{ src Source }

func (*Rand) ExpFloat64() float64
func (*Rand) Float32() float32
func (*Rand) Float64() float64
func (*Rand) Int() int
func (*Rand) Int32() int32
func (*Rand) Int32N(int32) int32
func (*Rand) Int64() int64
func (*Rand) Int64N(int64) int64
func (*Rand) IntN(int) int
func (*Rand) NormFloat64() float64
func (*Rand) Perm(int) []int
func (*Rand) Shuffle(int, func(i, j int))
func (*Rand) Uint() uint
func (*Rand) Uint32() uint32
func (*Rand) Uint32N(uint32) uint32
func (*Rand) Uint64() uint64
func (*Rand) Uint64N(uint64) uint64
func (*Rand) UintN(uint) uint
`

// Preloaded returns packages, by path, with those types whose export data the [Checker] cannot take.
// The reader of export data passes over what a package already has, and adds the rest.
func Preloaded(fset *token.FileSet) (map[string]*types.Package, error) {
	if Checker() != go126 {
		return map[string]*types.Package{}, nil
	}
	file, err := parser.ParseFile(fset, "rand.go", randDeclarations, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	pkg, err := new(types.Config).Check(randPath, fset, []*ast.File{file}, nil)
	return map[string]*types.Package{randPath: pkg}, err
}
