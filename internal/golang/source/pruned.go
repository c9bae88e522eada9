package source

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// A Table is the bytes of an array or a slice, whose literal no longer has its elements.
type Table struct {
	Offset int // of the opening brace in the file
	Bytes  []byte
}

// Table returns the bytes that stand for the elements of a literal, if any do.
func (p *Package) Table(lit *ast.CompositeLit) ([]byte, bool) {
	file := gosyntax.FileIndex(p.Syntax, lit.Pos())
	tables := p.Files[file].Tables
	i, found := slices.BinarySearchFunc(tables, int(lit.Lbrace-p.Syntax[file].FileStart), func(t Table, offset int) int { return cmp.Compare(t.Offset, offset) })
	if !found {
		return nil, false
	}
	return tables[i].Bytes, true
}

// Telling returns a test for the names that a plan looks for in all of a package's code, whether
// that can run or not.
func (p *Package) Telling() func(*ast.Ident) bool {
	counted := newDivider(p.Syntax).counted
	return func(name *ast.Ident) bool {
		return counted[name.Name] || !p.Standard && (tellsNames(p.Info.Uses[name]) || name.Name == UnsupportedValue)
	}
}

// UnsupportedValue is the error in which encoding/json returns a part of the value that it was given.
const UnsupportedValue = "UnsupportedValueError"

// AsksForNames reports whether the package can learn the names of functions.
func (p *Package) AsksForNames() bool {
	for _, obj := range p.Info.Uses {
		if tellsNames(obj) {
			return true
		}
	}
	return false
}

func tellsNames(obj types.Object) bool {
	if obj == nil || obj.Pkg() == nil {
		return false
	}
	path, name := obj.Pkg().Path(), obj.Name()
	return path == "runtime" && (name == "FuncForPC" || name == "CallersFrames" || name == "Stack") ||
		path == "runtime/debug" && (name == "Stack" || name == "PrintStack") ||
		path == "log/slog" && (name == "AddSource" || name == "Source")
}

// noteHollow adds the methods of each [File.Hollow].
func (p *Program) noteHollow(pkg *Package) {
	for i, file := range pkg.Syntax {
		for _, offset := range pkg.Files[i].Hollow {
			p.hollow[file.FileStart+token.Pos(offset)] = true
		}
	}
}

// IsHollow reports whether a function has lost its body, as one that cannot run may.
func (p *Program) IsHollow(fn *ssa.Function) bool { return fn.Blocks == nil && p.hollow[fn.Pos()] }

// checkWhole panics if a function is hollow, which would make it pass for assembly.
func (p *Program) checkWhole(fn *ssa.Function) {
	if p.IsHollow(fn) {
		panic(fmt.Sprintf("%s can run, but its code has been left out", fn))
	}
}
