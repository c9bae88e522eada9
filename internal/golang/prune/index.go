// Package prune cuts from a program's source what no plan for it can need, before that is parsed.
//
// Most of a link's time would otherwise go to type-checking code that never runs, and tables of
// numbers. Each package gets an [Index] when it is compiled. [Units] follows those from the
// initializers and main, more generously than any analysis does, and leaves out what they never
// reach. The rest keeps its lines and its meaning, so a plan is the same with or without it.
package prune

import (
	"bytes"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// An Index says what each declaration of a package needs, and how to leave it out.
type Index struct {
	// Symbols are those that the declarations name. A method is "path.T.M", or ".M" if it is an interface's.
	Symbols      []string
	Declarations []declaration // in the order of the source
	Links        []link
	// Comments has, for each file, where each run of comments that says nothing to a tool starts and ends.
	Comments [][]int32
}

// A declaration is a function, a spec, or a group of constants that depend on their order.
type declaration struct {
	Kind  kind
	Names []int32
	Root  bool
	// CanWait says that nothing but the code of a function is learned from its body.
	CanWait bool
	// Uses has what it needs once it is used, and Head those of them that the signature of a method names.
	Uses, Head []int32
	// Follows has the functions that it uses as values. If one is used, a first use must know of this too.
	Follows []int32

	File        int32
	Whole, Body span
	NameAt      int32 // of a function
	LocalTypes  int32 // how many it declares
	Tables      []table
}

type kind uint8

const (
	functionOrConstant kind = iota
	variable
	concreteType
	interfaceType
	method
)

// A span is some bytes of a file.
type span struct{ From, End int32 }

// A link is a go:linkname directive.
type link struct{ Local, Remote string }

type indexer struct {
	*Index
	*mentions
	pkg    *source.Package
	module *lower.Module
	static map[*types.Var]ast.Expr // see [source.Package.Values]
	tied   map[types.Object]bool   // the constants for which [indexer.ordersVariables] holds
	// These are for one file.
	number     int
	file       *ast.File
	text       []byte
	directives []*ast.Comment // that mean something wherever they stand
	renumbered bool           // one of those is a line directive
}

// NewIndex returns the index of a package that [source.Check] has returned.
func NewIndex(pkg *source.Package, target source.Target) (*Index, error) {
	module, err := lower.New(&source.Program{Target: target, Sizes: target.Sizes()})
	if err != nil {
		return nil, err
	}
	x := &indexer{Index: &Index{}, pkg: pkg, module: module, static: pkg.Values()}
	x.mentions = newMentions(pkg, &x.Symbols)
	x.findTiedConstants()
	for x.number, x.file = range pkg.Syntax {
		x.text = pkg.Text(x.number)
		x.readDirectives()
		x.Comments = append(x.Comments, x.plainComments())
		x.addFile()
	}
	x.findOrderingCode()
	return x.Index, nil
}

func (x *indexer) readDirectives() {
	x.directives, x.renumbered = nil, false
	for _, group := range x.file.Comments {
		for _, comment := range group.List {
			words := strings.Fields(comment.Text)
			if gc.IsLinkname(words[0]) && len(words) > 1 {
				x.Links = append(x.Links, link{gc.Symbol(x.pkg.Path, words[1]), strings.Join(words[2:], "")})
			}
			if isLine := words[0][len("//"):] == "line"; isLine || gc.IsLinkname(words[0]) || words[0] == "//go:embed" {
				x.directives, x.renumbered = append(x.directives, comment), x.renumbered || isLine
			}
		}
	}
}

func (x *indexer) plainComments() (offsets []int32) {
	for _, group := range x.file.Comments {
		if slices.ContainsFunc(group.List, func(c *ast.Comment) bool {
			return c.Text != "//" && !strings.ContainsAny(c.Text[2:3], " \t") || c.Text[1] == '*'
		}) {
			continue
		}
		// The text of a comment lacks any carriage returns, so its length does not give its end.
		s := x.span(group.Pos(), group.List[len(group.List)-1].Pos())
		last, _, _ := bytes.Cut(x.text[s.End:], []byte("\n"))
		offsets = append(offsets, s.From, s.End+int32(len(last)))
	}
	return offsets
}

// between returns the directives from one position to another.
func (x *indexer) between(from, end token.Pos) []*ast.Comment {
	place := func(pos token.Pos) int {
		i, _ := slices.BinarySearchFunc(x.directives, pos, func(c *ast.Comment, pos token.Pos) int { return int(c.Pos() - pos) })
		return i
	}
	return x.directives[place(from):place(end)]
}

// neighbours are the end of what comes before a declaration, and the start of what comes after.
type neighbours struct{ before, after token.Pos }

func neighboursIn[T ast.Node](list []T, i int, outer neighbours) neighbours {
	if i > 0 {
		outer.before = list[i-1].End()
	}
	if i+1 < len(list) {
		outer.after = list[i+1].Pos()
	}
	return outer
}

func (x *indexer) addFile() {
	for i, decl := range x.file.Decls {
		around := neighboursIn(x.file.Decls, i, neighbours{x.file.Name.End(), token.NoPos})
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			x.add(decl, decl.Doc, around, around.before)
		case *ast.GenDecl:
			if decl.Tok == token.IMPORT {
				continue
			} else if !decl.Lparen.IsValid() || decl.Tok == token.CONST && x.dependsOnOrder(decl) {
				x.add(decl, decl.Doc, around, around.before)
				continue
			}
			for j, spec := range decl.Specs {
				inner := neighboursIn(decl.Specs, j, neighbours{decl.Lparen, decl.Rparen})
				x.add(spec, nil, inner, neighboursIn(decl.Specs, j, around).before)
			}
		}
	}
}

func (x *indexer) dependsOnOrder(constants *ast.GenDecl) bool {
	for node := range ast.Preorder(constants) {
		spec, isSpec := node.(*ast.ValueSpec)
		name, isName := node.(*ast.Ident)
		if isSpec && spec.Values == nil || isName && name.Name == "iota" {
			return true
		}
	}
	return false
}

// add notes a declaration, to which any directive since a position may apply.
func (x *indexer) add(node ast.Node, doc *ast.CommentGroup, around neighbours, since token.Pos) {
	d := declaration{File: int32(x.number), Whole: x.span(node.Pos(), node.End())}
	if doc != nil && len(x.between(doc.Pos(), doc.End())) == 0 {
		d.Whole = x.span(doc.Pos(), node.End())
	}
	d.Root = x.sharesLine(node, around) || len(x.between(node.Pos(), node.End())) > 0 ||
		slices.ContainsFunc(x.between(since, node.Pos()), func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//go:embed") })
	elided := map[*ast.CompositeLit]bool{}
	for _, name := range declaredNames(node) {
		obj := x.pkg.Info.Defs[name]
		d.Names, d.Root = append(d.Names, x.symbol(obj)), d.Root || x.isRoot(obj)
		if v, ok := obj.(*types.Var); ok {
			if d.Kind = variable; x.static[v] != nil {
				d.Tables = append(d.Tables, x.tablesIn(x.static[v], elided)...)
			}
		}
	}
	found := x.in(node, elided)
	d.Uses, d.Follows, d.LocalTypes, d.Root = found.uses, found.values, found.localTypes, d.Root || found.telling
	x.classify(&d, node)
	d.CanWait = x.canWait(&d, node)
	x.Declarations = append(x.Declarations, d)
}

func (x *indexer) classify(d *declaration, node ast.Node) {
	if decl, ok := node.(*ast.GenDecl); ok {
		node = decl.Specs[0]
	}
	fn, isFunction := node.(*ast.FuncDecl)
	spec, isType := node.(*ast.TypeSpec)
	switch {
	case !isFunction && d.LocalTypes > 0: // nothing could stand in for them
		d.Root = true
	case isFunction && fn.Recv != nil:
		d.Kind, d.Head = method, slices.Concat(x.in(fn.Recv, nil).uses, x.in(fn.Type, nil).uses)
	}
	if isFunction && fn.Body != nil && len(x.between(fn.Body.Pos(), fn.Body.End())) == 0 {
		d.Body, d.NameAt = x.span(fn.Body.Pos(), fn.Body.End()), int32(fn.Name.Pos()-x.file.FileStart)
	}
	if isType {
		if d.Kind = concreteType; types.IsInterface(x.pkg.Info.Defs[spec.Name].Type()) {
			d.Kind = interfaceType
		}
	}
}

func declaredNames(node ast.Node) (names []*ast.Ident) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		return []*ast.Ident{node.Name}
	case *ast.TypeSpec:
		return []*ast.Ident{node.Name}
	case *ast.ValueSpec:
		return node.Names
	case *ast.GenDecl:
		for _, spec := range node.Specs {
			names = append(names, declaredNames(spec)...)
		}
	}
	return names
}

func (x *indexer) isRoot(obj types.Object) bool {
	switch obj := obj.(type) {
	case *types.Func:
		if obj.Signature().Recv() != nil {
			return false
		} else if obj.Name() == "init" || obj.FullName() == "main.main" {
			return true
		}
	case *types.Var:
		if value, isSet := x.static[obj]; isSet && value == nil {
			return true
		}
	}
	// One that hides a predeclared name changes how added code can spell a type.
	return x.pkg.Standard && gc.IsImplied(x.pkg.Path, obj.Name()) || !x.pkg.Standard && types.Universe.Lookup(obj.Name()) != nil
}

// sharesLine reports whether to leave a declaration out could change what is found on another's line,
// or leave a semicolon, which may stand behind a comment, with nothing to end.
func (x *indexer) sharesLine(node ast.Node, around neighbours) bool {
	line := func(pos token.Pos) int { return x.pkg.Fset.PositionFor(pos, false).Line }
	rest := bytes.TrimLeft(x.text[node.End()-x.file.FileStart:], " \t\r")
	return line(around.before) == line(node.Pos()) || line(node.End()) == line(around.after) ||
		bytes.HasPrefix(rest, []byte(";")) || bytes.HasPrefix(rest, []byte("/*"))
}

func (x *indexer) span(from, end token.Pos) span {
	return span{int32(from - x.file.FileStart), int32(end - x.file.FileStart)}
}
