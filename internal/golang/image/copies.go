package image

import (
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// A family is the copies of one literal that inlining has made by the same functions, in the order
// of the calls. Each may have the arguments of its call built in, but all have the same captures.
type family struct {
	symbols  []string
	captures []capture
}

// An original is a literal as it is compiled in the function that has it.
type original struct {
	code     Target
	captures []capture
}

type familyKey struct {
	literal *ssa.Function
	prefix  string
}

// closureCode returns the code of a closure, and its fields. With a route that is the very copy
// which a plain build would use.
func (n *names) closureCode(fn *ssa.Function, route source.Route) (Target, []capture) {
	if route == nil || n.symbols == (assumed{}) {
		n.checkName(fn)
	} else if route = n.inlinedPart(fn, route); len(route) > 1 {
		f, index, count := n.family(fn, route), 0, 1
		for _, stop := range route[:len(route)-1] {
			index, count = index*stop.Calls+stop.Index, count*stop.Calls
		}
		if count == 0 || len(f.symbols) != count { // the compiler has dropped some, or may have added some
			n.refuseName(fn)
		}
		return n.find(f.symbols[index]), f.captures
	}
	if _, known := n.originals[fn]; !known {
		code := n.find(n.literalName(fn))
		n.originals[fn] = original{code, n.captures(fn, code.Name, n.parentUses(fn, code.Name))}
	}
	return n.originals[fn].code, n.originals[fn].captures
}

// inlinedPart returns a route from the last function on it that is really called.
func (n *names) inlinedPart(fn *ssa.Function, route source.Route) source.Route {
	host := 0
	for i := 1; i < len(route); i++ {
		calls := func(code string) bool {
			return n.symbols.Calls(n.program.Package(route[host].Package), code, n.symbolOf(route[i]))
		}
		if !slices.ContainsFunc(n.codeOf(route[host]), calls) {
			continue
		}
		if len(n.family(fn, route[host:]).symbols) > 0 { // some of its calls are inlined, and some are not
			n.refuseName(fn)
		}
		host = i
	}
	return route[host:]
}

func (n *names) symbolOf(stop source.Stop) string {
	return gc.Symbol(n.program.Package(stop.Package).Path, stop.Name)
}

// codeOf returns a function, and those to which the compiler has moved the literals of its large maps.
func (n *names) codeOf(stop source.Stop) []string {
	pkg, list := n.program.Package(stop.Package), []string{n.symbolOf(stop)}
	if stop.Name != "init" {
		return list
	}
	if n.setters[pkg] == nil {
		n.setters[pkg] = append(list, slices.DeleteFunc(n.symbols.Uses(pkg, list[0]), func(name string) bool {
			return !strings.HasPrefix(name, gc.Symbol(pkg.Path, gc.MapSetterPrefix))
		})...)
	}
	return n.setters[pkg]
}

func (n *names) family(fn *ssa.Function, route source.Route) *family {
	prefix := n.symbolOf(route[0])
	for _, stop := range route[1:] {
		prefix += "." + stop.Name
	}
	prefix += ".func"
	if f := n.families[familyKey{fn, prefix}]; f != nil {
		return f
	}
	all := n.numberedAfter(prefix, fn)
	slices.SortFunc(all, func(a, b string) int { return slices.Compare(literalNumbers(a, prefix), literalNumbers(b, prefix)) })
	f, host := &family{symbols: all}, n.program.Package(route[0].Package)
	if len(all) > 0 {
		if len(n.literalsBeside(fn)) > 1 {
			n.refuseName(fn)
		}
		var uses []string
		for _, code := range n.codeOf(route[0]) {
			uses = append(uses, n.symbols.Uses(host, code)...)
		}
		f.captures = n.captures(fn, all[0], uses)
	}
	n.families[familyKey{fn, prefix}] = f
	return f
}

// checkName refuses a closure whose route is not known, if the compiler has its code under another
// name as well. The name of such a copy lists the calls that were inlined.
func (n *names) checkName(fn *ssa.Function) {
	if !n.program.AsksForNames {
		return
	}
	declared := n.declaring(fn)
	member, prefix, within := memberName(declared), n.declaredName(declared)+".func", ""
	if member == "init" && declared.Signature.Recv() == nil { // which no other package can inline
		within = gc.Symbol(n.program.DeclaringPackage(fn).Path, "")
	}
	if slices.ContainsFunc(n.closuresBeside(fn), func(name string) bool {
		return strings.HasPrefix(name, within) && strings.Contains(name, "."+member+".") && literalNumbers(name, prefix) == nil
	}) {
		n.refuseName(fn)
	}
}

func (n *names) refuseName(fn *ssa.Function) {
	at := n.position(fn)
	refuse(report.NoSymbol, "the name of the closure at %s:%d depends on inlining, and the program may ask for it", at.Filename, at.Line)
}

// position returns where a literal starts, with the base name of its file.
func (n *names) position(fn *ssa.Function) token.Position {
	at := n.program.Fset.Position(fn.Syntax().Pos())
	at.Filename = filepath.Base(at.Filename)
	return at
}

// closuresBeside returns the code of all the closures that start on the line of a literal.
func (n *names) closuresBeside(fn *ssa.Function) []string {
	at := n.position(fn)
	return slices.Clone(n.symbols.Closures(at.Filename, at.Line))
}

// numberedAfter returns those of the closures beside a literal whose names are a prefix and one number.
func (n *names) numberedAfter(prefix string, fn *ssa.Function) []string {
	return slices.DeleteFunc(n.closuresBeside(fn), func(name string) bool { return len(literalNumbers(name, prefix)) != 1 })
}

// memberName returns what the names of a function's closures call it.
func memberName(declared *ssa.Function) string {
	if source.IsSynthetic(declared) {
		return "init"
	}
	name, _, _ := strings.Cut(declared.Name(), "#") // as in init#2
	return name
}
