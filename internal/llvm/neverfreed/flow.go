package neverfreed

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A taint says what a value may point to. The later ones include the earlier.
type taint uint8

const (
	clean  taint = iota
	leaf         // a block from which nothing of the group can be loaded
	holder       // memory that holds pointers into the group
)

// A flow follows the values that derive from one group.
type flow struct {
	*program
	deep    bool
	values  map[ir.Value]taint
	slots   map[*ir.Inst]taint // what local variables hold
	work    []item
	escaped bool
	err     error
}

type item struct {
	code  *code
	value ir.Value
	taint taint
}

// confines reports whether no pointer to the group's blocks can get away.
func (p *program) confines(g *group) (bool, error) {
	f := &flow{program: p, deep: g.deep, values: map[ir.Value]taint{}, slots: map[*ir.Inst]taint{}}
	for _, variable := range g.variables {
		for _, c := range f.usersOf(variable) {
			f.work = append(f.work, item{c, variable, holder})
		}
	}
	for _, b := range g.blocks {
		f.escaped = f.escaped || len(p.residuals[b.Symbol]) > 0
	}
	for i := 0; i < len(f.work) && !f.escaped; i++ {
		it := f.work[i]
		for _, u := range it.code.uses[it.value] {
			if p.steps++; p.steps > maxSteps || !f.follow(it.code, u, it.taint) {
				f.escaped = true
				break
			}
		}
	}
	return !f.escaped, f.err
}

func (f *flow) usersOf(g *ir.Global) []*code {
	users, onlyCode, err := f.users(g)
	if err != nil {
		f.err = err
	}
	f.escaped = f.escaped || !onlyCode
	return users
}

func (f *flow) mark(c *code, v ir.Value, t taint) {
	if t > f.values[v] {
		f.values[v] = t
		f.work = append(f.work, item{c, v, t})
	}
}

// contents returns the taint of what is loaded through a pointer.
func (f *flow) contents(t taint) taint {
	switch {
	case t == leaf:
		return clean
	case f.deep:
		return holder
	}
	return leaf
}

// follow passes a taint through one use, and reports false if the pointer may get away there.
func (f *flow) follow(c *code, u use, t taint) bool {
	switch in := u.inst; {
	case in.Op == ir.OpICmp, in.Op == ir.OpFCmp, in.Op == ir.OpBr, in.Op == ir.OpSwitch:
	case in.Op.IsPure(), in.Op == ir.OpPhi:
		f.mark(c, in, t)
	case in.Op == ir.OpLoad:
		f.mark(c, in, f.contents(t))
	case in.Op == ir.OpStore:
		return u.arg == 1 || f.storeLocal(c, in.Args[1], t)
	case in.Op == ir.OpRet:
		return f.returns(c.function, t)
	case in.Op.IsCall():
		return u.arg > 0 && u.arg <= len(in.CallArgs()) && f.pass(in, u.arg-1, t)
	default:
		return false
	}
	return true
}

// storeLocal follows a pointer through a local variable whose own address goes nowhere.
func (f *flow) storeLocal(c *code, address ir.Value, t taint) bool {
	slot, ok := address.(*ir.Inst)
	if !ok || slot.Op != ir.OpAlloca {
		return false
	}
	if t <= f.slots[slot] {
		return true
	}
	f.slots[slot] = t
	for _, u := range c.uses[slot] {
		switch in := u.inst; {
		case in.Op == ir.OpLoad:
			f.mark(c, in, t)
		case in.Op == ir.OpStore && u.arg == 1, in.Op.IsCall() && strings.HasPrefix(calleeName(in), "llvm.lifetime."):
		default:
			return false
		}
	}
	return true
}

func calleeName(call *ir.Inst) string {
	if g, ok := call.Callee().(*ir.Global); ok {
		return g.Name
	}
	return ""
}

// returns passes a function's result to all its callers, if they are all known.
func (f *flow) returns(function *ir.Global, t taint) bool {
	if function == nil || !f.isPrivateFunction(function) {
		return false
	}
	for _, caller := range f.usersOf(function) {
		for _, u := range caller.uses[function] {
			if f.steps++; !u.inst.Op.IsCall() || u.arg != 0 || u.inst.Callee() != function {
				return false
			}
			f.mark(caller, u.inst, t)
		}
	}
	return true
}

// pass follows argument i into the callee.
func (f *flow) pass(call *ir.Inst, i int, t taint) bool {
	callee, ok := call.Callee().(*ir.Global)
	switch {
	case !ok || callee.Kind != ir.Function || f.rewritten[callee] || callee.Attrs.Naked:
		return false
	case !callee.Defined:
		return f.passToLibrary(call, i, t)
	case callee.IsInterposable() || i >= len(callee.Content.Fields) || !call.Elem.Equal(callee.Content):
		return false
	}
	c, err := f.codeOf(callee)
	if err != nil {
		f.err = err
		return false
	}
	f.mark(c, c.body.Params[i], t)
	return true
}

// passToLibrary reports whether a declared function neither frees nor keeps nor returns argument i.
func (f *flow) passToLibrary(call *ir.Inst, i int, t taint) bool {
	name := calleeName(call)
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch {
	case hasPrefix("llvm.memcpy."), hasPrefix("llvm.memmove."):
		return i == 0 || i == 1 && t == leaf || i == 2
	case hasPrefix("llvm.memset."):
		return i != 1
	case hasPrefix("llvm.lifetime."), hasPrefix("llvm.invariant."), hasPrefix("llvm.prefetch"), name == "llvm.assume":
		return true
	}
	model := f.config.Models(call.Callee().(*ir.Global))
	if model == nil || !model.Effects.Inspects || model.Effects.Args.At(i) == engine.Escapes {
		return false
	}
	// What goes to a stream that the program names may be read back, and so must hold no pointer.
	return t == leaf || !model.Effects.Args.Include(engine.Escapes) || model.Effects.Args.Include(engine.ReadsFormat)
}
