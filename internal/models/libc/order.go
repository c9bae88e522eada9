package libc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// C gives only the sign of what strcmp and its kin return. The size differs between libraries, and
// within glibc between processors and releases. So where the size is not known, a comparison of
// unequal strings folds only if the program looks at nothing but the sign.

// returnsDifference reports whether comparing two strings of bytes gives the difference of the first two that differ.
func (p platform) returnsDifference() bool {
	return p.flavor&(musl|wasi) != 0 || p.flavor&unix != 0 && (arith.IsX8664(p.arch) || p.arch == "")
}

func difference(a, b uint64) uint64 { return a - b }

// returnOrder returns the result of comparing two characters.
func (c call) returnOrder(a, b uint64) {
	if c.unit > 1 && (a|b)>>31 != 0 && a != b {
		c.need(0, "the sign of wchar_t")
	}
	if c.unit == 1 && c.returnsDifference() {
		c.ReturnUint(difference(a, b))
		return
	}
	returnsSign := c.returnsDifference() && c.flavor == glibc // of wide characters
	if a != b && !returnsSign && !c.onlySignIsUsed() {
		c.need(0, "the size of the result, and the program uses more than its sign")
	}
	c.ReturnInt(int64(cmp.Compare(int32(a), int32(b))))
}

// onlySignIsUsed follows the call's result up the stack, for as long as it is returned.
func (c call) onlySignIsUsed() bool {
	for _, frame := range slices.Backward(c.Machine.Frames()) {
		in := frame.Inst()
		if !in.Op.IsCall() {
			return false
		}
		if in.Typ.Kind != ir.IntKind {
			return true // it goes to qsort or bsearch
		}
		if use := c.signs.useOf(in, frame.Graph()); use != returned {
			return use == signOnly
		}
	}
	return false
}

// A signUse says how much of a number a function depends on. Later ones include earlier ones.
type signUse uint8

const (
	signOnly signUse = iota
	returned         // the caller decides
	sizeToo
)

// signUses remembers the answers for call results and parameters.
type signUses map[ir.Value]signUse

func (known signUses) useOf(v ir.Value, g *cfg.Graph) signUse {
	use, ok := known[v]
	if !ok {
		known[v] = sizeToo // if a recursive function asks
		use = signWalk{known, g, map[ir.Value]bool{}}.from(v)
		known[v] = use
	}
	return use
}

// A signWalk follows a number through one function.
type signWalk struct {
	known signUses
	graph *cfg.Graph
	seen  map[ir.Value]bool
}

func (w signWalk) from(v ir.Value) (use signUse) {
	if w.seen[v] {
		return signOnly
	}
	w.seen[v] = true
	for _, in := range w.users(v) {
		use = max(use, w.useBy(in, v))
	}
	return use
}

func (w signWalk) users(v ir.Value) (users []*ir.Inst) {
	if in, ok := v.(*ir.Inst); ok {
		return w.graph.Users(in)
	}
	for _, b := range w.graph.Body.Blocks {
		for _, in := range b.Insts {
			if slices.Contains(in.Args, v) {
				users = append(users, in)
			}
		}
	}
	return users
}

func (w signWalk) useBy(in *ir.Inst, v ir.Value) signUse {
	switch in.Op {
	case ir.OpRet:
		return returned
	case ir.OpPhi, ir.OpSelect, ir.OpFreeze, ir.OpSExt:
		return w.from(in)
	case ir.OpICmp:
		if testsSign(in) {
			return signOnly
		}
	case ir.OpSub: // a negation
		if isConstant(in.Args[0], 0) {
			return w.from(in)
		}
	case ir.OpLShr, ir.OpAShr:
		if isConstant(in.Args[1], int64(in.Typ.Bits-1)) {
			return signOnly
		}
	case ir.OpStore:
		return w.throughVariable(in.Args[1])
	case ir.OpCall, ir.OpInvoke:
		return w.throughCall(in, v)
	}
	return sizeToo
}

// throughVariable follows a number into a local variable that is only loaded and stored.
func (w signWalk) throughVariable(address ir.Value) (use signUse) {
	variable, ok := address.(*ir.Inst)
	if !ok || variable.Op != ir.OpAlloca {
		return sizeToo
	}
	for _, in := range w.graph.Users(variable) {
		switch {
		case in.Op == ir.OpLoad && in.Typ.Equal(variable.Elem):
			use = max(use, w.from(in))
		case in.Op == ir.OpStore && in.Args[0] != address && in.Args[0].Type().Equal(variable.Elem):
		case in.Op == ir.OpBitCast && !slices.ContainsFunc(w.graph.Users(in), isNotMarker):
		case isNotMarker(in):
			return sizeToo
		}
	}
	return use
}

func isNotMarker(in *ir.Inst) bool {
	return in.Op != ir.OpCall || in.DirectCallee() == nil || !strings.HasPrefix(in.DirectCallee().Name, "llvm.lifetime.")
}

func (w signWalk) throughCall(in *ir.Inst, v ir.Value) (use signUse) {
	callee, args := in.DirectCallee(), in.CallArgs()
	switch {
	case callee == nil || callee.Kind != ir.Function:
		return sizeToo
	case strings.HasPrefix(callee.Name, "llvm.scmp.") && slices.ContainsFunc(args, func(arg ir.Value) bool { return isConstant(arg, 0) }):
		return signOnly
	case !callee.Defined || callee.Linkage.IsInterposable():
		return sizeToo
	}
	body, err := callee.Body()
	if err != nil || len(body.Params) != len(args) {
		return sizeToo
	}
	for i, arg := range args {
		if arg == v {
			use = max(use, w.known.useOf(body.Params[i], cfg.New(body)))
		}
	}
	if use == returned {
		return w.from(in)
	}
	return use
}

// testsSign reports whether a comparison has one result for all positive numbers, and one for all negative ones.
func testsSign(in *ir.Inst) bool {
	switch right := in.Args[1]; in.Pred {
	case ir.SLT, ir.SGE:
		if isConstant(right, 1) {
			return true
		}
	case ir.SGT, ir.SLE:
		if isConstant(right, -1) {
			return true
		}
	}
	return isConstant(in.Args[0], 0) || isConstant(in.Args[1], 0)
}

func isConstant(v ir.Value, n int64) bool {
	s, ok := v.(*ir.Scalar)
	return ok && s.Typ.Kind == ir.IntKind && slices.Equal(s.Words, ir.ConstInt(s.Typ, n).Words)
}
