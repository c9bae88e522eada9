package effects

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A display knows the standard functions that print or encode any value. They only read it, by
// reflection that cannot be followed, unless they find a method that shows a part of it.
type display struct {
	program *source.Program
	mayEdit typeutil.Map
	// leaks says whether the program names the error in which encoding/json returns a part of the value.
	leaks func() bool
}

// shows reports whether all that fn does with one of its parameters is to show it.
func (d *display) shows(fn *ssa.Function, parameter *ssa.Parameter) bool {
	pkg := d.program.DeclaringPackage(fn)
	if pkg == nil || !pkg.Standard || !gc.OnlyShows(pkg.Path, fn.Name()) {
		return false
	}
	t := parameter.Type()
	if list, ok := t.(*types.Slice); ok {
		t = list.Elem()
	}
	anything, ok := t.Underlying().(*types.Interface)
	return ok && anything.Empty() && (pkg.Path != "encoding/json" || !d.leaks())
}

func namesUnsupportedValue(p *source.Program) bool {
	for _, pkg := range p.Packages {
		if pkg.Standard || !slices.ContainsFunc(pkg.Imports, func(dep *source.Package) bool { return dep.Path == "encoding/json" }) {
			continue
		}
		for name := range pkg.Info.Uses {
			if name.Name == source.UnsupportedValue {
				return true
			}
		}
	}
	return false
}

// MayEditWhenShown reports whether showing a t may call a method that can write to it. The values in
// its interfaces do not count.
func (d *display) MayEditWhenShown(t types.Type) bool {
	if known, ok := d.mayEdit.At(t).(bool); ok {
		return known
	}
	found := false
	graph.Walk([]types.Type{types.Unalias(t)}, func(t types.Type, visit func(types.Type)) {
		if found = found || hasEditor(t) || mayBeWrapped(t); found {
			return
		}
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for field := range t.Fields() {
				visit(types.Unalias(field.Type()))
			}
		case *types.Map:
			visit(types.Unalias(t.Key()))
			visit(types.Unalias(t.Elem()))
		case interface{ Elem() types.Type }:
			visit(types.Unalias(t.Elem()))
		}
	})
	d.mayEdit.Set(t, found)
	return found
}

// hasEditor passes over a method whose receiver is a copy that leads to nothing, such as a number.
func hasEditor(t types.Type) bool {
	named, ok := t.(*types.Named)
	return ok && !types.IsInterface(named) && slices.ContainsFunc(slices.Collect(named.Methods()), func(method *types.Func) bool {
		return isShowingMethod(method.Name()) && leadsToMutable(method.Signature().Recv().Type())
	})
}

// mayBeWrapped reports whether fmt.Errorf may keep a t through which memory can be written.
func mayBeWrapped(t types.Type) bool {
	method, _, _ := types.LookupFieldOrMethod(t, false, nil, "Error")
	return method != nil && !types.IsInterface(t) && leadsToMutable(t)
}

func isShowingMethod(name string) bool {
	return slices.Contains([]string{"Error", "Format", "GoString", "IsZero", "String"}, name) ||
		strings.HasPrefix(name, "Marshal") || strings.HasPrefix(name, "Append")
}
