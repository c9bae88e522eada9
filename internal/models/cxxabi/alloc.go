package cxxabi

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/memory"
)

// An operator is one of the replaceable forms of new and delete.
type operator struct {
	frees, array, sized, aligned, nothrow bool
}

const (
	alignedParam = "St11align_val_t"
	nothrowParam = "RKSt9nothrow_t"
	sizeLetters  = "mjy" // the manglings that size_t may have
)

// IsAllocationOperator reports whether a name is that of an operator new or delete that a program
// may replace, which the placement forms are not.
func IsAllocationOperator(name string) bool {
	return len(name) > 4 && slices.Contains([]string{"_Znw", "_Zna", "_Zdl", "_Zda"}, name[:4]) &&
		!strings.HasSuffix(name, "mPv") && !strings.HasSuffix(name, "PvS_")
}

// IsArrayDelete reports whether a name is that of an operator delete[] that a program may replace.
func IsArrayDelete(name string) bool {
	op, ok := parseOperator(name)
	return ok && op.frees && op.array
}

func parseOperator(name string) (op operator, ok bool) {
	name, op.nothrow = strings.CutSuffix(name, nothrowParam)
	name, op.aligned = strings.CutSuffix(name, alignedParam)
	stem := strings.TrimRight(name, sizeLetters)
	op.sized = len(name) == len(stem)+1
	op.frees, op.array = stem == "_ZdlPv" || stem == "_ZdaPv", stem == "_Zna" || stem == "_ZdaPv"
	return op, op.frees && (op.sized || name == stem) || op.sized && (stem == "_Znw" || stem == "_Zna")
}

func (op operator) name(m *ir.Module) string {
	var name string
	switch {
	case op.frees && op.array:
		name = "_ZdaPv"
	case op.frees:
		name = "_ZdlPv"
	case op.array:
		name = "_Zna"
	default:
		name = "_Znw"
	}
	if op.sized {
		name += sizeLetter(m)
	}
	if op.aligned {
		name += alignedParam
	}
	if op.nothrow {
		name += nothrowParam
	}
	return name
}

// sizeLetter returns the mangling of size_t.
func sizeLetter(m *ir.Module) string {
	for _, name := range []string{"_Znwm", "_Znwj", "_Znwy"} {
		if m.Lookup(name) != nil {
			return name[len(name)-1:]
		}
	}
	switch wide := m.Layout.PointerSize() == 8; {
	case wide && strings.Contains(m.Triple, "windows"):
		return "y"
	case wide, strings.Contains(m.Triple, "apple"), strings.HasPrefix(m.Triple, "wasm"):
		return "m"
	}
	return "j"
}

// fallback returns the form that the library's definition of op calls, as the standard lays down.
func (op operator) fallback() (next operator, ok bool) {
	next = op
	switch {
	case op.nothrow:
		next.nothrow = false
	case op.frees && op.sized:
		next.sized = false
	default:
		next.array = false
	}
	return next, next != op
}

// replacement returns the program's own function that a call to op comes to, and its form.
func (op operator) replacement(m *ir.Module) (*ir.Global, operator) {
	for more := true; more; op, more = op.fallback() {
		if name := op.name(m); defines(m, name) {
			return m.Lookup(name), op
		}
	}
	return nil, op
}

func defines(m *ir.Module, names ...string) bool {
	for _, name := range names {
		if g := m.Lookup(name); g != nil && g.Defined && !g.Linkage.IsLocal() {
			return true
		}
	}
	return false
}

// A request holds an operator's arguments; those that its form lacks are zero.
type request struct{ block, size, align engine.Value }

func (op operator) params(r *request) (params []*engine.Value) {
	if op.frees {
		params = append(params, &r.block)
	}
	if op.sized {
		params = append(params, &r.size)
	}
	if op.aligned {
		params = append(params, &r.align)
	}
	return params
}

// A boundOperator knows what one module replaces, which takes several lookups to learn.
type boundOperator struct {
	operator
	own       *ir.Global // the program's replacement, or nil
	ownForm   operator
	onMalloc  bool
	allocator *engine.Allocator
	quick     engine.Quick
}

func (op operator) bind(m *ir.Module) boundOperator {
	bound := boundOperator{operator: op, onMalloc: op.showsMalloc(m)}
	bound.own, bound.ownForm = op.replacement(m)
	op.nothrow = false
	bound.allocator = &engine.Allocator{Family: engine.New, Aligned: op.aligned, Symbol: op.name(m)}
	if op.array {
		bound.allocator.Family = engine.NewArray
	}
	switch {
	case bound.own != nil || bound.onMalloc:
	case op.frees:
		bound.quick = engine.QuickFree(bound.allocator.Family)
	case !op.aligned:
		bound.quick = engine.QuickAllocate(libc.MallocAlign(m), bound.allocator)
	}
	return bound
}

func (op boundOperator) model() *engine.Model {
	effects := engine.Effects{Known: true, Args: engine.AllIgnored, BytesOnly: true, Allocates: !op.frees}
	if op.frees {
		effects.Args = engine.Uses{engine.Escapes, engine.Ignores}
	}
	return &engine.Model{Effects: effects, Quick: op.quick, Eval: func(c *engine.Call) {
		var r request
		for i, param := range op.params(&r) {
			*param = c.Arg(i)
		}
		c.Return(op.run(c, r))
	}}
}

func (op boundOperator) run(c *engine.Call, r request) engine.Value {
	switch {
	case op.own != nil:
		var args []engine.Value
		for _, param := range op.ownForm.params(&r) {
			args = append(args, *param)
		}
		return CallNamed(c, op.own.Name, op.own.Content, args...)
	case op.onMalloc:
		return op.runOnMalloc(c, r)
	case op.frees:
		c.Free(r.block, op.allocator.Family)
		return engine.Value{}
	}
	align := libc.MallocAlign(c.Machine.Module)
	if op.aligned {
		if align = c.Plain(r.align); bits.OnesCount64(align) != 1 {
			c.Refuse(engine.UndefinedBehavior, "the alignment %d is not a power of two", align)
		}
	}
	return c.Allocate(c.Plain(r.size), align, op.allocator)
}

// showsMalloc reports whether the program can tell that the library's operators use malloc and
// free: it defines those, or the other half of op's pair.
func (op operator) showsMalloc(m *ir.Module) bool {
	other, _ := operator{frees: !op.frees, array: op.array, sized: true, aligned: op.aligned}.replacement(m)
	return other != nil || defines(m, "malloc", "free") || op.aligned && defines(m, "aligned_alloc", "posix_memalign", "memalign")
}

func (op operator) runOnMalloc(c *engine.Call, r request) engine.Value {
	switch {
	case op.frees:
		return CallNamed(c, "free", ir.FuncOf(ir.Void, PointerType(c)), r.block)
	case op.aligned:
		c.Refuse(engine.ExternalCall, "@%s, which may call any of several C allocators", c.Func.Name)
	}
	block := CallNamed(c, "malloc", ir.FuncOf(PointerType(c), SizeType(c)), memory.Bits(max(c.Plain(r.size), 1)))
	if c.IsNull(block) {
		c.Refuse(engine.ExternalCall, "@%s after malloc has failed", c.Func.Name)
	}
	return block
}

// CallNamed calls a function, the program's or a library's, and returns the first word of its result.
func CallNamed(c *engine.Call, name string, typ *ir.Type, args ...engine.Value) engine.Value {
	return append(c.Invoke(c.Symbol(name, typ), args...), engine.Value{})[0]
}

// New allocates as library code does, with the program's operator new if it has one.
func New(c *engine.Call, size uint64) engine.Value {
	return operator{sized: true}.bind(c.Machine.Module).run(c, request{size: memory.Bits(size)})
}

// Delete frees what [New] returned.
func Delete(c *engine.Call, block engine.Value) {
	operator{frees: true}.bind(c.Machine.Module).run(c, request{block: block})
}

// DeleteEitherWay is [Delete] where some libraries pass the size. It refuses if the program can tell.
func DeleteEitherWay(c *engine.Call, block engine.Value) {
	if m := c.Machine.Module; defines(m, operator{frees: true, sized: true}.name(m)) {
		c.Refuse(engine.ExternalCall, "@%s, which calls the sized operator delete only in some libraries", c.Func.Name)
	}
	Delete(c, block)
}

// DeleteSized is [Delete] for a library that passes the size.
func DeleteSized(c *engine.Call, block engine.Value, size uint64) {
	operator{frees: true, sized: true}.bind(c.Machine.Module).run(c, request{block: block, size: memory.Bits(size)})
}
