package source

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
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
		list[i] = step{Initializer: in, file: gosyntax.FileIndex(files, in.Rhs.Pos())}
		if len(in.Lhs) > 1 || !gc.IsStaticAs(info, in.Lhs[0].Type(), in.Rhs) {
			list[i].function = functionName(list[i].file, files, in)
		}
	}
	return list
}

// functionName depends on position alone, since Split sees no function bodies and so no order.
func functionName(file int, files []*ast.File, in *types.Initializer) string {
	return fmt.Sprintf("init_%d_%d_globalopt", file, in.Lhs[0].Pos()-files[file].FileStart)
}

// IsSplit reports whether a symbol is that of a function that [Split] adds, or of a closure in one.
func IsSplit(symbol string) bool { return strings.Contains(symbol, "_globalopt") }

// BuildHeap is the function of every split package that has the runtime make its blocks and maps.
// Traces and profiles of start-up charge an init task to the package of its first function.
const BuildHeap = "init_heap_globalopt"

const commonFile = `//go:build go1.21

package %s

import _ "unsafe"

//go:linkname build_globalopt runtime.globaloptBuildHeap
func build_globalopt()

func %s() { build_globalopt() }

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
	out := [][]byte{fmt.Appendf(nil, commonFile, files[0].Name.Name, BuildHeap)}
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
