package source

import (
	"fmt"
	"go/token"
	"go/types"
	"os"

	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

// Exports are the declarations of compiled packages, each read from its archive when it is first imported.
type Exports struct {
	fset     *token.FileSet
	archives map[string]string
	packages map[string]*types.Package
	read     map[string]bool
}

// NewExports returns the exports of the archives whose file names are given by unit ID.
func NewExports(archives map[string]string) (*Exports, error) {
	fset := token.NewFileSet()
	packages, err := gc.Preloaded(fset)
	return &Exports{fset: fset, archives: archives, packages: packages, read: map[string]bool{}}, err
}

// Check returns a package whose imports have declarations but no code. It has no SSA form, and no initializers yet.
func Check(unit *Unit, target Target, exports *Exports) (pkg *Package, err error) {
	pkg = &Package{Unit: unit, Fset: exports.fset}
	return pkg, pkg.check(target.Sizes(), exports.load)
}

// LoadAlone is [Check] along with the rest.
func LoadAlone(unit *Unit, target Target, exports *Exports) (*Package, error) {
	pkg, err := Check(unit, target, exports)
	if err != nil {
		return nil, err
	}
	program := ssa.NewProgram(exports.fset, ssa.InstantiateGenerics)
	for _, imported := range pkg.Types.Imports() {
		program.CreatePackage(imported, nil, nil, true)
	}
	pkg.declare(program)
	pkg.SSA.Build()
	return pkg, nil
}

func (e *Exports) load(id string) (*types.Package, error) {
	if e.read[id] {
		return e.packages[id], nil
	}
	file, err := os.Open(e.archives[id])
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := gcexportdata.NewReader(file) //nolint:staticcheck // the compiler's archive is all that a tool is given
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	pkg, err := gcexportdata.Read(data, e.fset, e.packages, id)
	e.read[id] = err == nil
	return pkg, err
}
