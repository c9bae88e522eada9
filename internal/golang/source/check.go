package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

func parse(fset *token.FileSet, u *Unit) ([]*ast.File, error) {
	files := make([]*ast.File, len(u.Files))
	for i, f := range u.Files {
		var err error
		if files[i], err = parser.ParseFile(fset, f.Name, u.Text(i), parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Text returns what is parsed of a file.
func (u *Unit) Text(file int) []byte {
	if u.Standard {
		return gc.Readable(u.Path, u.Files[file].Text)
	}
	return u.Files[file].Text
}

// importer returns one that finds the unit's imports by their IDs.
func (u *Unit) importer(find func(id string) (*types.Package, error)) types.Importer {
	return importerFunc(func(path string) (*types.Package, error) {
		if path == "unsafe" {
			return types.Unsafe, nil
		}
		if i := slices.IndexFunc(u.Imports, func(imp Import) bool { return imp.Path == path }); i >= 0 {
			return find(u.Imports[i].ID)
		}
		return nil, errNotInProgram
	})
}

var errNotInProgram = errors.New("it is not part of the program")

type importerFunc func(path string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func dropBodies(files []*ast.File) (restore func()) {
	bodies := map[*ast.FuncDecl]*ast.BlockStmt{}
	for _, f := range files {
		for _, decl := range f.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
				bodies[fn], fn.Body = fn.Body, nil
			}
		}
	}
	return func() {
		for fn, body := range bodies {
			fn.Body = body
		}
	}
}

// check parses and type-checks the package, whose imports find returns by ID.
func (p *Package) check(sizes types.Sizes, find func(id string) (*types.Package, error)) (err error) {
	defer func() {
		if r := recover(); r != nil { // no caller can, if it is on a goroutine of its own
			err = fmt.Errorf("%s: the type checker failed: %v", p.ID, r)
		}
	}()
	if p.Syntax, err = parse(p.Fset, p.Unit); err != nil {
		return err
	}
	if p.postpone(); p.IsRuntime() {
		defer dropBodies(p.Syntax)()
	}
	marks := p.punctuation() // to grow these maps is slow, and their sizes are about in these proportions
	p.Types, p.Info = types.NewPackage(p.Path, ""), &types.Info{
		Types:        make(map[ast.Expr]types.TypeAndValue, marks*7/4),
		Defs:         make(map[*ast.Ident]types.Object, marks/4),
		Uses:         make(map[*ast.Ident]types.Object, marks*9/8),
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   make(map[*ast.SelectorExpr]*types.Selection, marks/5),
		FileVersions: map[*ast.File]string{},
	}
	return p.checkFiles(p.Syntax, sizes, find)
}

// checkFiles adds some files to the package. Soft errors, such as an import that only a dropped body used, pass.
func (p *Package) checkFiles(files []*ast.File, sizes types.Sizes, find func(id string) (*types.Package, error)) error {
	var errs []types.Error
	config := types.Config{GoVersion: gc.Checkable(p.GoVersion), Sizes: sizes, Importer: p.importer(find), Error: func(err error) {
		if e, _ := errors.AsType[types.Error](err); !e.Soft {
			errs = append(errs, e)
		}
	}}
	declared := make([]string, len(files))
	for i, f := range files {
		declared[i], f.GoVersion = f.GoVersion, gc.Checkable(f.GoVersion)
	}
	_ = types.NewChecker(&config, p.Fset, p.Types, p.Info).Files(files)
	for i, f := range files { // a copy of the code must be compiled as what it is
		f.GoVersion = declared[i]
		if language := cmp.Or(declared[i], p.GoVersion); gc.Checkable(language) != language {
			p.Info.FileVersions[f] = language
		}
	}
	if len(errs) > 0 {
		admitted := gc.AdmitPromotedFields(p.Types, p.Info, files, p.GoVersion)
		if i := slices.IndexFunc(errs, func(e types.Error) bool { return !admitted[e.Pos] }); i >= 0 {
			return errs[i]
		}
	}
	return nil
}

// punctuation counts, in the code that is checked at once, the characters that most expressions have one of.
func (p *Package) punctuation() (count int) {
	in := func(text []byte) (count int) {
		for _, mark := range []byte("(.,=[") {
			count += bytes.Count(text, []byte{mark})
		}
		return count
	}
	for _, f := range p.Files {
		count += in(f.Text)
	}
	for _, later := range p.postponed {
		count -= in(p.textOf(later.file, later.body))
	}
	return count
}
