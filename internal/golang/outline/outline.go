package outline

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// An outline is all of a package that a plan with some uses can depend on.
type outline struct {
	pkg  *source.Package
	uses Uses

	exact     []string              // in the order of the source
	mentioned map[types.Object]bool // by the exact code
	bodies    []*ssa.Function       // of which only the flows count
	idle      map[types.Object]bool // variables that lead nowhere, and that no exact code mentions
}

// Allow reports whether the plan that has the uses holds for a package after an edit, as far as its
// source goes. Each version must come from [source.LoadAlone].
func (u Uses) Allow(before, after *source.Package) bool {
	old, now := u.outline(before), u.outline(after)
	if !reflect.DeepEqual(settings(before), settings(after)) || !slices.Equal(old.exact, now.exact) {
		return false
	}
	oldFlows, flows := old.flows(), now.flows()
	for name, was := range oldFlows {
		is := flows[name]
		for f := range was.flows {
			if !is.flows[f] && (was.use != late || !slices.Contains(u.Printers, f.calls)) {
				return false
			}
		}
		for f := range is.flows {
			// One more call of what may run anyway adds nothing, unless it makes that run sooner.
			if !was.flows[f] && (was.use != late || !u.Ordinary[f.calls]) {
				return false
			}
		}
	}
	return len(flows) == len(oldFlows)
}

// settings returns a package's unit without the text of its files.
func settings(pkg *source.Package) source.Unit {
	unit := *pkg.Unit
	unit.Files = slices.Clone(unit.Files)
	for i := range unit.Files {
		unit.Files[i].Text = nil
	}
	return unit
}

// A body is that of a function which may run.
type body struct {
	use   Use
	flows map[flow]bool
}

func (o *outline) flows() map[string]body {
	byName := map[string]body{}
	for _, fn := range o.bodies {
		if use := o.uses.of(fn); use != unused {
			byName[fn.String()] = body{use, flowsOf(fn, o.idle)}
		}
	}
	return byName
}

func (u Uses) outline(pkg *source.Package) *outline {
	o := &outline{pkg: pkg, uses: u, mentioned: map[types.Object]bool{}, idle: map[types.Object]bool{}}
	o.add(pkg.AsksForNames(), telling(pkg))
	for _, in := range pkg.Initializers {
		o.add(in.Symbol, in.Name())
		for _, part := range in.Parts {
			for _, f := range part.Frames {
				o.add(f.Symbol, f.Original)
			}
		}
	}
	var later []pending // the variables that count only if they are mentioned
	for i, file := range pkg.Syntax {
		f := fileOutline{o, file, pkg.Files[i].Text}
		o.add(pkg.Info.FileVersions[file])
		f.addDirectives()
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				f.addFunction(decl)
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					if values, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR && o.mayBeIdle(values) {
						later = append(later, pending{f, values})
					} else {
						f.addSpec(decl.Tok, spec)
					}
				}
			}
		}
	}
	o.addMentioned(later)
	return o
}

// A pending is a declaration of variables that may be idle.
type pending struct {
	fileOutline
	spec *ast.ValueSpec
}

func (p pending) isMentioned() bool {
	return slices.ContainsFunc(p.spec.Names, func(name *ast.Ident) bool { return p.mentioned[p.pkg.Info.Defs[name]] })
}

// addMentioned adds those that exact code mentions. One may mention another, as in the length of an array.
func (o *outline) addMentioned(list []pending) {
	for before := -1; len(list) != before; {
		var rest []pending
		for _, p := range list {
			if p.isMentioned() {
				p.addVariables(p.spec)
			} else {
				rest = append(rest, p)
			}
		}
		before, list = len(list), rest
	}
	for _, p := range list {
		for _, name := range p.spec.Names {
			o.idle[o.pkg.Info.Defs[name]] = true
		}
	}
}

// telling returns the names that a plan looks for in all the code, whether that can run or not: the
// types of other packages, and the functions that are used as values.
func telling(pkg *source.Package) []string {
	names, called := map[string]bool{}, map[*ast.Ident]bool{}
	for _, file := range pkg.Syntax {
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.CallExpr:
				name, _ := node.Fun.(*ast.Ident)
				if selector, ok := node.Fun.(*ast.SelectorExpr); ok {
					name = selector.Sel
				}
				called[name] = true
			case *ast.Ident:
				obj := pkg.Info.Uses[node]
				_, isType := obj.(*types.TypeName)
				_, isFunction := obj.(*types.Func)
				if (isType && obj.Pkg() != pkg.Types || isFunction && !called[node]) && obj.Pkg() != nil {
					names[obj.Pkg().Path()+"."+obj.Name()] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (o *outline) add(parts ...any) { o.exact = append(o.exact, fmt.Sprintln(parts...)) }

// isShared reports whether other packages can name a member.
func (o *outline) isShared(name *ast.Ident) bool { return name.IsExported() && o.pkg.Path != "main" }

func (o *outline) mayBeIdle(spec *ast.ValueSpec) bool {
	return !slices.ContainsFunc(spec.Names, func(name *ast.Ident) bool {
		v := o.pkg.Info.Defs[name].(*types.Var)
		return o.isShared(name) || carries(v.Type()) || spec.Values != nil && o.pkg.Static[v] == nil
	})
}

// isExact reports whether the text of a function counts. One that declares a type gives a number to
// each that follows, and the code of a generic one is made anew for each use.
func (o *outline) isExact(fn *ssa.Function) bool {
	for node := range ast.Preorder(fn.Syntax()) {
		if _, ok := node.(*ast.TypeSpec); ok {
			return true
		}
	}
	return fn.TypeParams().Len() > 0 || slices.ContainsFunc(withClosures(fn), func(fn *ssa.Function) bool { return o.uses.Own[fn.String()] == evaluated })
}

func withClosures(fn *ssa.Function) []*ssa.Function {
	list := []*ssa.Function{fn}
	for _, inner := range fn.AnonFuncs {
		list = append(list, withClosures(inner)...)
	}
	return list
}

// A fileOutline adds the declarations of one file.
type fileOutline struct {
	*outline
	file *ast.File
	text []byte
}

// addDirectives adds each with the name that it may apply to, and says whether it is that of a function's own comment.
func (f fileOutline) addDirectives() {
	var names []*ast.Ident
	attached := map[*ast.CommentGroup]bool{}
	for node := range ast.Preorder(f.file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Type.Func.IsValid() {
				names, attached[node.Doc] = append(names, node.Name), true
			}
		case *ast.ValueSpec:
			names = append(names, node.Names...)
		}
	}
	for _, group := range f.file.Comments {
		for _, comment := range group.List {
			if !strings.HasPrefix(comment.Text, "//go:") {
				continue
			}
			f.add(comment.Text, attached[group])
			if i := slices.IndexFunc(names, func(name *ast.Ident) bool { return name.Pos() > comment.Pos() }); i >= 0 {
				f.add(f.pkg.Info.Defs[names[i]])
			}
		}
	}
}

func (f fileOutline) addFunction(decl *ast.FuncDecl) {
	if !decl.Type.Func.IsValid() { // it is made from other declarations
		return
	}
	object := f.pkg.Info.Defs[decl.Name].(*types.Func)
	if decl.Recv != nil {
		f.add(object)
	}
	if fn := f.pkg.SSA.Prog.FuncValue(object); decl.Name.Name == "_" || f.isExact(fn) {
		f.addText(decl, nil)
	} else {
		f.bodies = append(f.bodies, withClosures(fn)...)
	}
}

func (f fileOutline) addSpec(keyword token.Token, spec ast.Spec) {
	switch keyword {
	case token.TYPE:
		f.addText(spec, nil)
	case token.VAR:
		f.addVariables(spec.(*ast.ValueSpec))
	case token.CONST: // the others count where they are used
		for _, name := range spec.(*ast.ValueSpec).Names {
			if f.isShared(name) {
				f.addMeaning(f.pkg.Info.Defs[name])
			}
		}
	}
}

// addVariables treats each function literal in a static value as a function of its own.
func (f fileOutline) addVariables(spec *ast.ValueSpec) {
	for _, name := range spec.Names {
		f.add(f.pkg.Info.Defs[name])
	}
	f.addText(spec, func(lit *ast.FuncLit) bool {
		fn := f.pkg.Literal(lit)
		if fn == nil || f.isExact(fn) {
			return false
		}
		f.add(fn, fn.Signature)
		f.bodies = append(f.bodies, withClosures(fn)...)
		return true
	})
}

// addText adds the text of a node and the meaning of each name in it, but for the literals that omit takes.
func (f fileOutline) addText(node ast.Node, omit func(*ast.FuncLit) bool) {
	done := node.Pos()
	copyTo := func(end token.Pos) { f.add(string(f.text[done-f.file.FileStart : end-f.file.FileStart])) }
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			if omit != nil && omit(node) {
				copyTo(node.Pos())
				done = node.End()
				return false
			}
		case *ast.Ident:
			if obj := f.pkg.Info.Uses[node]; obj != nil {
				f.mentioned[obj] = true
				f.addMeaning(obj)
			}
		}
		return true
	})
	copyTo(node.End())
}

func (o *outline) addMeaning(obj types.Object) {
	switch obj := obj.(type) {
	case *types.Const:
		o.add(obj, obj.Val().ExactString())
	case *types.Func:
		o.add(obj)
	default:
		o.add(reflect.TypeOf(obj), obj.Pkg())
	}
}
