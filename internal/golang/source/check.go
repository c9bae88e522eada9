package source

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
)

func parse(fset *token.FileSet, u *Unit) ([]*ast.File, error) {
	files := make([]*ast.File, len(u.Files))
	for i, f := range u.Files {
		var err error
		if files[i], err = parser.ParseFile(fset, f.Name, f.Text, parser.ParseComments|parser.SkipObjectResolution); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func dropBodies(files []*ast.File, except []*ast.FuncDecl) {
	kept := map[*ast.FuncDecl]bool{}
	for _, fn := range except {
		kept[fn] = true
	}
	for _, f := range files {
		for _, decl := range f.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && !kept[fn] {
				fn.Body = nil
			}
		}
	}
}

// check type-checks a unit. Soft errors, such as an import that only a dropped body used, pass.
func check(fset *token.FileSet, u *Unit, files []*ast.File, sizes types.Sizes, importer types.Importer) (*types.Package, *types.Info, error) {
	info := &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Instances:    map[*ast.Ident]types.Instance{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		FileVersions: map[*ast.File]string{},
	}
	var first error
	config := types.Config{GoVersion: u.GoVersion, Sizes: sizes, Importer: importer, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); first == nil && (!ok || !e.Soft) {
			first = err
		}
	}}
	pkg, _ := config.Check(u.Path, fset, files, info)
	return pkg, info, first
}
