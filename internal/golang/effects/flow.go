package effects

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A role is how a value is related to the variable being followed.
type role uint8

const (
	address role = iota // it points into the variable
	content             // it was loaded from there, directly or not
	holder              // it points to a local variable in which content was stored
)

type fact struct {
	value ssa.Value
	role  role
}

// A flow follows the address of a variable through values, locals and static calls. Where it loses
// sight of a pointer, all that the pointer leads to counts as written.
type flow struct {
	*display
	root     *ssa.Function
	effect   Effect
	seen     map[fact]bool
	boxed    []fact // the values that are put in interfaces
	callers  map[*ssa.Function][]*ssa.Call
	returned map[*ssa.Function][]role
}

// maxFacts bounds the work for one use of a variable.
const maxFacts = 2000

// follow returns what may be written as a result of one use of a variable.
func follow(d *display, v *ssa.Global, use ssa.Instruction) Effect {
	if pkg := d.program.DeclaringPackage(use.Parent()); pkg != nil && pkg.Standard && v.Pkg.Pkg.Path() == "unicode" && !source.IsSynthetic(use.Parent()) {
		return 0 // the standard library passes these tables around, but neither writes nor returns them
	}
	f := flow{
		display: d, root: d.program.Holder(use),
		seen: map[fact]bool{}, callers: map[*ssa.Function][]*ssa.Call{}, returned: map[*ssa.Function][]role{},
	}
	f.use(v, address, use)
	for _, boxed := range f.boxed {
		if f.effect&Shows != 0 && d.MayEditWhenShown(boxed.value.Type()) {
			f.escape(boxed.role)
		}
	}
	return f.effect
}

func (f *flow) track(v ssa.Value, r role) {
	if f.seen[fact{v, r}] || r != address && f.effect&WritesBeyond != 0 || !leadsToMutable(v.Type()) {
		return
	}
	if f.seen[fact{v, r}] = true; len(f.seen) > maxFacts {
		f.escape(r)
		return
	}
	for _, use := range *v.Referrers() {
		f.use(v, r, use)
	}
}

func (f *flow) escape(r role) {
	f.write(r)
	f.effect |= WritesBeyond
}

func (f *flow) write(r role) {
	switch r {
	case address:
		f.effect |= WritesVariable
	case content:
		f.effect |= WritesBeyond
	}
}

func (f *flow) use(v ssa.Value, r role, in ssa.Instruction) {
	switch in := in.(type) {
	case *ssa.BinOp, *ssa.If:
	case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice, *ssa.Phi, *ssa.ChangeType, *ssa.SliceToArrayPointer,
		*ssa.Field, *ssa.Index, *ssa.Extract, *ssa.Range, *ssa.Next,
		*ssa.ChangeInterface, *ssa.TypeAssert:
		f.track(in.(ssa.Value), r)
	case *ssa.MakeInterface:
		f.boxed = append(f.boxed, fact{v, r})
		f.track(in, r)
	case *ssa.Lookup:
		if in.X == v {
			f.track(in, content)
		}
	case *ssa.UnOp:
		if in.Op == token.MUL {
			f.track(in, content)
		} else {
			f.escape(r)
		}
	case *ssa.Convert:
		if leadsToMutable(in.Type()) || !isSlice(v.Type()) {
			f.escape(r)
		}
	case *ssa.Store:
		f.store(v, r, in)
	case *ssa.Call:
		f.call(v, r, in)
	case *ssa.Return:
		f.leave(f.program.Holder(in), r)
	default:
		f.escape(r)
	}
}

func (f *flow) store(v ssa.Value, r role, in *ssa.Store) {
	if in.Addr == v {
		f.write(r)
	}
	if in.Val != v {
		return
	}
	base, _ := gosyntax.Enclosing(in.Addr)
	if local, ok := base.(*ssa.Alloc); ok && r == content {
		f.track(local, holder)
	} else {
		f.escape(r)
	}
}

func (f *flow) call(v ssa.Value, r role, in *ssa.Call) {
	switch callee := in.Call.Value.(type) {
	case *ssa.Builtin:
		f.builtin(v, r, callee.Name(), in.Call.Args)
	case *ssa.Function:
		if pkg := f.program.DeclaringPackage(callee); pkg != nil && pkg.Standard && pkg.Path == "internal/bytealg" {
			return // it only searches and compares
		}
		if f.program.Code(callee) != callee || callee.Blocks == nil {
			f.escape(r)
			return
		}
		f.callers[callee] = append(f.callers[callee], in)
		for _, returned := range f.returned[callee] {
			f.track(in, returned)
		}
		for i, arg := range in.Call.Args {
			if arg == v && f.shows(callee, callee.Params[i]) {
				f.effect |= Shows
			} else if arg == v {
				f.track(callee.Params[i], r)
			}
		}
	default:
		f.escape(r)
	}
}

func (f *flow) builtin(v ssa.Value, r role, name string, args []ssa.Value) {
	switch {
	case name == "len" || name == "cap":
	case (name == "append" || name == "copy") && args[0] != v:
		if leadsToMutable(args[0].Type().Underlying().(*types.Slice).Elem()) {
			f.escape(content)
		}
	default:
		f.escape(r)
	}
}

func (f *flow) leave(fn *ssa.Function, r role) {
	if fn == f.root {
		f.escape(r)
	} else if !slices.Contains(f.returned[fn], r) {
		f.returned[fn] = append(f.returned[fn], r)
		for _, call := range f.callers[fn] {
			f.track(call, r)
		}
	}
}

func isSlice(t types.Type) bool {
	_, ok := t.Underlying().(*types.Slice)
	return ok
}

// leadsToMutable reports whether a value of type t can hold a pointer other than a string's.
func leadsToMutable(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer || t.Kind() == types.Uintptr
	case *types.Array:
		return leadsToMutable(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if leadsToMutable(field.Type()) {
				return true
			}
		}
		return false
	}
	return true
}
