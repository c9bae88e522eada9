package source

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"go/version"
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

const commonFile = `//go:build go1.21

package %s

import _ "unsafe"

//go:linkname fill_globalopt runtime.globaloptFillMaps
func fill_globalopt()

func %s() { fill_globalopt() }

func now_globalopt[T any](x T) T { return x }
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
	out := [][]byte{fmt.Appendf(nil, commonFile, files[0].Name.Name, FillMaps)}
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
	language := info.FileVersions[file]
	if version.IsValid(language) && version.Compare(language, "go1.21") < 0 {
		language = "go1.21" // for generics; it gives older code the same meaning
	}
	if language != "" {
		fmt.Fprintf(&b, "//go:build %s\n\n", version.Lang(language))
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
			strings.Join(names, ", "), lineDirective(fset, s.Rhs.Pos()), expressionText(info, file, text, s.Rhs))
	}
	return append(b.Bytes(), '\n')
}

// expressionText copies an initializer. At package level gc sets the elements of a literal one by
// one, while in a function it makes every call before it reads a variable. So an element that comes
// before a call is made an argument, which keeps its place.
func expressionText(info *types.Info, file *ast.File, text []byte, e ast.Expr) (out []byte) {
	done := e.Pos()
	copyTo := func(end token.Pos) {
		out, done = append(out, text[done-file.FileStart:end-file.FileStart]...), end
	}
	parts := dynamicParts(info, e)
	for len(parts) > 0 && !hasEffects(info, parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts[:max(len(parts)-1, 0)] {
		if takesTypeFromContext(info, part) {
			continue
		}
		copyTo(part.Pos())
		out = append(out, "now_globalopt("...)
		copyTo(part.End())
		out = append(out, ')')
	}
	copyTo(e.End())
	return out
}

// dynamicParts returns the pieces of a value for each of which gc makes an assignment.
func dynamicParts(info *types.Info, e ast.Expr) (parts []ast.Expr) {
	switch inner := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if lit, ok := ast.Unparen(inner.X).(*ast.CompositeLit); ok && inner.Op == token.AND && !isMapLiteral(info, lit) {
			return dynamicParts(info, lit)
		}
	case *ast.CompositeLit:
		if isMapLiteral(info, inner) {
			break
		}
		for _, element := range Elements(info, inner) {
			parts = append(parts, dynamicParts(info, element.Value)...)
		}
		return parts
	}
	if isStatic(info, e) {
		return nil
	}
	return []ast.Expr{e}
}

func hasEffects(info *types.Info, e ast.Expr) (found bool) {
	for node := range ast.Preorder(e) {
		call, isCall := node.(*ast.CallExpr)
		unary, isUnary := node.(*ast.UnaryExpr)
		found = found || isCall && !info.Types[call.Fun].IsType() || isUnary && unary.Op == token.ARROW
	}
	return found
}

// takesTypeFromContext reports whether e might not compile, or not mean the same, as an argument.
func takesTypeFromContext(info *types.Info, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.CompositeLit:
		return e.Type == nil
	case *ast.UnaryExpr:
		return takesTypeFromContext(info, e.X)
	case *ast.BinaryExpr:
		if e.Op == token.SHL || e.Op == token.SHR {
			return takesTypeFromContext(info, e.X)
		}
		isComparison := e.Op.Precedence() == token.EQL.Precedence()
		return isComparison && !types.Identical(info.TypeOf(e), types.Typ[types.Bool]) ||
			!isComparison && takesTypeFromContext(info, e.X) && takesTypeFromContext(info, e.Y)
	}
	_, isFunction := info.TypeOf(e).Underlying().(*types.Signature) // a generic one is inferred
	return isFunction || info.Types[e].Value != nil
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
