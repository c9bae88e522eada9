package source

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A step is the initialization of one variable, or of several from one call.
type step struct {
	*types.Initializer
	file     int
	function string // that performs it; empty if the value is static
}

// steps returns a package's variable initializations in order.
func steps(info *types.Info, files []*ast.File) []step {
	list := make([]step, len(info.InitOrder))
	for i, in := range info.InitOrder {
		list[i] = step{Initializer: in, file: slices.IndexFunc(files, func(f *ast.File) bool {
			return f.FileStart <= in.Rhs.Pos() && in.Rhs.Pos() <= f.FileEnd
		})}
		if len(in.Lhs) > 1 || !isStaticAs(info, in.Lhs[0].Type(), in.Rhs) {
			list[i].function = functionName(list[i].file, files, in)
		}
	}
	return list
}

// functionName depends on position alone, since Split sees no function bodies and so no order.
func functionName(file int, files []*ast.File, in *types.Initializer) string {
	return fmt.Sprintf("init_%d_%d_globalopt", file, in.Lhs[0].Pos()-files[file].FileStart)
}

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

func dropBodies(files []*ast.File) {
	for _, f := range files {
		for _, decl := range f.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok {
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

// FillMaps is the function of every split package that has the runtime fill the package's maps.
// Traces and profiles of start-up charge an init task to the package of its first function.
const FillMaps = "init_maps_globalopt"

const fillMapsFile = `package %s

import _ "unsafe"

//go:linkname fill_globalopt runtime.globaloptFillMaps
func fill_globalopt()

func %s() { fill_globalopt() }
`

// Split returns files to compile along with the unit's own. They repeat each initializer of a
// variable that is not static as a function, with the positions of the original.
func Split(u *Unit, fset *token.FileSet, sizes types.Sizes, importer types.Importer) ([][]byte, error) {
	files, err := parse(fset, u)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errors.New("there are no files")
	}
	dropBodies(files)
	_, info, err := check(fset, u, files, sizes, importer)
	if err != nil {
		return nil, err
	}
	byFile := make([][]step, len(files))
	for _, s := range steps(info, files) {
		if s.function != "" {
			byFile[s.file] = append(byFile[s.file], s)
		}
	}
	out := [][]byte{fmt.Appendf(nil, fillMapsFile, files[0].Name.Name, FillMaps)}
	for i, list := range byFile {
		if len(list) == 0 {
			continue
		}
		if strings.ContainsAny(u.Files[i].Name, "\r\n") {
			return nil, errors.New("a line directive cannot name the file")
		}
		out = append(out, splitFile(fset, info, files[i], u.Files[i].Text, list))
	}
	return out, nil
}

func splitFile(fset *token.FileSet, info *types.Info, file *ast.File, text []byte, list []step) []byte {
	var b bytes.Buffer
	if file.GoVersion != "" {
		fmt.Fprintf(&b, "//go:build %s\n\n", file.GoVersion)
	}
	fmt.Fprintf(&b, "package %s\n", file.Name.Name)
	used := usedImports(info, list)
	for _, spec := range file.Imports {
		name := info.PkgNameOf(spec)
		if used[name] || name.Name() == "." && used[name.Imported()] {
			path, _ := strconv.Unquote(spec.Path.Value)
			fmt.Fprintf(&b, "import %s %q\n", name.Name(), path)
		}
	}
	for _, s := range list {
		names := make([]string, len(s.Lhs))
		for i, v := range s.Lhs {
			names[i] = v.Name()
		}
		fmt.Fprintf(&b, "%sfunc %s() { %s =%s%s }", lineDirective(fset, s.Lhs[0].Pos()), s.function,
			strings.Join(names, ", "), lineDirective(fset, s.Rhs.Pos()), expressionText(file, text, s.Rhs))
	}
	return append(b.Bytes(), '\n')
}

func expressionText(file *ast.File, text []byte, e ast.Expr) []byte {
	return text[e.Pos()-file.FileStart : e.End()-file.FileStart]
}

func lineDirective(fset *token.FileSet, pos token.Pos) string {
	p := fset.Position(pos)
	return fmt.Sprintf("\n//line %s:%d:%d\n", p.Filename, p.Line, max(p.Column, 1))
}

// usedImports returns the package names that the steps use, and the packages whose members they
// use without a qualifier.
func usedImports(info *types.Info, list []step) map[any]bool {
	used := map[any]bool{}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			ast.Inspect(n.X, visit)
			return false
		case *ast.Ident:
			obj := info.Uses[n]
			if _, ok := obj.(*types.PkgName); ok {
				used[obj] = true
			} else if obj != nil && obj.Pkg() != nil && obj.Parent() == obj.Pkg().Scope() {
				used[obj.Pkg()] = true
			}
		}
		return true
	}
	for _, s := range list {
		ast.Inspect(s.Rhs, visit)
	}
	return used
}
