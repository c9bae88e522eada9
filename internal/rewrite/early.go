package rewrite

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ll"
	"github.com/globalopt/globalopt/internal/plan"
)

// earlyPriority leaves the first priority that programs may use, 101, for setting up an allocator.
const earlyPriority = 102

// An earlyConstructor builds the heap blocks ahead of other modules' constructors. One of those may
// call a function of this module, and would otherwise find a folded container without its nodes.
type earlyConstructor struct {
	*startup
	like *plan.Constructor
}

// canBuildEarly excludes targets whose loader or linker script may not honour priorities.
func (r *rewriter) canBuildEarly(home *plan.Constructor) bool {
	return home.Origin == plan.CtorList && home.Key == nil && home.Priority > earlyPriority &&
		slices.ContainsFunc([]string{"-linux", "-freebsd", "-windows"}, func(system string) bool {
			return strings.Contains(r.module.Triple, system)
		})
}

func (r *rewriter) earlyStartup(home *plan.Constructor) *startup {
	if r.early.startup == nil {
		r.early = earlyConstructor{&startup{rewriter: r, order: -1}, home}
	}
	return r.early.startup
}

// earlyEntry returns the element, if any, that the early constructor adds to llvm.global_ctors.
func (r *rewriter) earlyEntry(entries []ir.Value) []ir.Value {
	if r.early.startup == nil {
		return nil
	}
	like := r.early.like
	function := r.addFunction("blocks", ll.Function{Body: r.early.join(&plan.Constructor{}), Like: like.Func})
	fields := slices.Clone(members(entries[like.Index]))
	fields[0] = ir.ConstInt(fields[0].Type(), earlyPriority)
	fields[1] = &ir.Address{Typ: fields[1].Type(), Base: function}
	return []ir.Value{&ir.Aggregate{Typ: entries[like.Index].Type(), Elems: fields}}
}
