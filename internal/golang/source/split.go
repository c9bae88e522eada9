package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"go/version"
	"maps"
	"slices"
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
	var dynamic []*step
	for i, in := range info.InitOrder {
		list[i] = step{Initializer: in, file: gosyntax.FileIndex(files, in.Rhs.Pos())}
		if len(in.Lhs) > 1 || !gc.IsStaticAs(info, in.Lhs[0].Type(), in.Rhs) {
			dynamic = append(dynamic, &list[i])
		}
	}
	// The names go by the order in the source, so that an edit to a function leaves them as they are.
	slices.SortFunc(dynamic, func(a, b *step) int { return bySource(*a, *b) })
	for i, s := range dynamic {
		s.function = fmt.Sprintf("init_%d_globalopt", i)
	}
	return list
}

func bySource(a, b step) int { return cmp.Compare(a.Rhs.Pos(), b.Rhs.Pos()) }

// Values returns the static value of each variable that has one, and nil for each that start-up sets.
func (p *Package) Values() map[*types.Var]ast.Expr {
	values := map[*types.Var]ast.Expr{}
	for _, s := range steps(p.Info, p.Syntax) {
		for _, v := range s.Lhs {
			if values[v] = nil; s.function == "" {
				values[v] = s.Rhs
			}
		}
	}
	return values
}

// hoist leaves out the standard library, which has none that would pay.
func (s step) hoist(u *Unit, pkg *types.Package, info *types.Info, files []*ast.File) *hoist {
	if u.Standard || u.Whole {
		return nil
	}
	return findHoist(pkg, info, files, s.Rhs, remainderName(s.function))
}

// IsSplit reports whether a symbol is that of a function that [Split] adds, or of a closure in one.
func IsSplit(symbol string) bool { return strings.Contains(symbol, "_globalopt") }

// BuildHeap is the function of every split package that has the runtime make its blocks and maps.
// Traces and profiles of start-up charge an init task to the package of its first function.
const BuildHeap = "init_heap_globalopt"

// commonFile names nothing that is predeclared, since a package may declare an any of its own.
const commonFile = `//go:build go1.21

package %s

import _ "unsafe"

//go:linkname build_globalopt runtime.globaloptBuildHeap
func build_globalopt()

func %s() { build_globalopt() }

func now_globalopt[T interface{}](x T) T { return x }

func take_globalopt[T interface{}](from *T) (x T) {
	x, *from = *from, x
	return x
}
`

// An addition is a function that [Split] adds, with the imports of one of the unit's files.
type addition struct {
	text    string
	copies  []ast.Node        // the code of that file that is in the text
	imports map[string]string // more paths that it needs, by the names that it has for them
}

// Split returns files to compile along with those of a package that [Check] has returned. They repeat as a function, with the
// positions of the original, each initializer of a variable that is not static, and each part of
// an init function.
func Split(p *Package) ([][]byte, error) {
	u, fset, files, pkg, info := p.Unit, p.Fset, p.Syntax, p.Types, p.Info
	if len(files) == 0 {
		return nil, errors.New("there are no files")
	}
	d := newDivider(files)
	s := splitter{unit: u, pkg: pkg, fset: fset, info: info, files: files, added: make([][]addition, len(files))}
	for _, step := range slices.SortedFunc(slices.Values(steps(info, files)), bySource) {
		if step.function != "" {
			s.addStep(step)
			s.addStandIn(step)
		}
	}
	for i := range d.inits {
		for _, part := range d.parts(u, pkg, info, i) {
			if s.addPart(part); part.hoist != nil {
				s.addPart(part.remainder())
			}
		}
	}
	out := [][]byte{fmt.Appendf(nil, commonFile, files[0].Name.Name, BuildHeap)}
	for i, list := range s.added {
		if len(list) == 0 {
			continue
		}
		if strings.ContainsAny(u.Files[i].Name, "\r\n") {
			return nil, errors.New("a line directive cannot name the file")
		}
		out = append(out, splitFile(info, files[i], list))
	}
	return out, nil
}

type splitter struct {
	unit  *Unit
	pkg   *types.Package
	fset  *token.FileSet
	info  *types.Info
	files []*ast.File
	added [][]addition // for each file
}

func (s splitter) addStep(step step) {
	names := make([]string, len(step.Lhs))
	for i, v := range step.Lhs {
		names[i] = v.Name()
	}
	text := fmt.Sprintf("%sfunc %s() { %s =%s%s }", lineDirective(s.fset, step.Lhs[0].Pos()), step.function, strings.Join(names, ", "),
		lineDirective(s.fset, step.Rhs.Pos()), expressionText(s.info, s.files[step.file], s.unit.Text(step.file), step.Rhs))
	s.added[step.file] = append(s.added[step.file], addition{text: text, copies: []ast.Node{step.Rhs}})
	if h := step.hoist(s.unit, s.pkg, s.info, s.files); h != nil {
		text := fmt.Sprintf("%sfunc %s() { %s =%s%s }", lineDirective(s.fset, step.Lhs[0].Pos()), h.name, strings.Join(names, ", "),
			lineDirective(s.fset, step.Rhs.Pos()), s.addRemainder(h))
		s.added[step.file] = append(s.added[step.file], addition{text: text})
	}
}

// addPart adds a function for each frame, so that the statements find the stack that they expect.
func (s splitter) addPart(p part) {
	for depth, f := range p.frames {
		var a addition
		start, index := f.statements[0].Pos(), gosyntax.FileIndex(s.files, f.decl.Pos())
		body := p.name(depth+1) + "()"
		if depth == len(p.frames)-1 && p.isRemainder {
			body = s.addRemainder(p.hoist)
		} else if depth == len(p.frames)-1 {
			base := s.files[index].FileStart
			body = string(s.unit.Text(index)[start-base : f.statements[len(f.statements)-1].End()-base])
			for _, statement := range f.statements {
				a.copies = append(a.copies, statement)
			}
		}
		a.text = fmt.Sprintf("\n//go:noinline%sfunc %s() {%s%s%s}", lineDirective(s.fset, f.decl.Pos()), p.name(depth),
			lineDirective(s.fset, start), body, lineDirective(s.fset, f.decl.Body.Rbrace))
		s.added[index] = append(s.added[index], a)
	}
}

func splitFile(info *types.Info, file *ast.File, list []addition) []byte {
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
	imports := map[string]string{}
	for _, a := range list {
		maps.Copy(imports, a.imports)
	}
	for _, name := range slices.Sorted(maps.Keys(imports)) {
		fmt.Fprintf(&b, "import %s %q\n", name, imports[name])
	}
	for _, a := range list {
		b.WriteString(a.text)
	}
	return append(b.Bytes(), '\n')
}

func lineDirective(fset *token.FileSet, pos token.Pos) string {
	p := fset.Position(pos)
	return fmt.Sprintf("\n//line %s:%d:%d\n", p.Filename, p.Line, max(p.Column, 1))
}

// usedImports returns the package names that the additions use, and the packages whose members they
// use without a qualifier.
func usedImports(info *types.Info, list []addition) map[any]bool {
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
	for _, a := range list {
		for _, node := range a.copies {
			ast.Inspect(node, visit)
		}
	}
	return used
}
