package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// An object is what run time has to do with one memory object.
type object struct {
	tag    memory.Tag
	global *ir.Global  // a variable of the module
	block  *plan.Block // a heap block
	slot   *ir.Inst    // a local's alloca, in owner's residual code
	owner  *attempt

	original *memory.Snapshot // a variable's initializer in the module, once folded code has changed it
	image    *memory.Snapshot // its initializer, once that is fixed and differs from the module's
	synced   *memory.Snapshot // what run time holds, once it is published
	cause    *engine.Refusal  // why it escaped, or has pinned bytes
	early    *memory.Snapshot // the latest contents that its initializer may hold, if not simply the last
	escaped  bool
	patched  bool // residual code stores to it

	isCopied      bool     // residual code stores what folded code made of it, since that may not be early
	isAdopted     bool     // other modules can reach it through an early pointer
	predatesGuess bool     // the original code that a guess falls back on may free it
	feedsFloats   bool     // code that is kept for its floats reads it
	writtenBy     *attempt // the latest to write to it
	guessedBy     *attempt // the first, if that did so on a guess
}

// object returns the record of an object, starting one if need be.
func (e *evaluator) object(tag memory.Tag) *object {
	if o := e.objects[tag]; o != nil {
		return o
	}
	o := &object{tag: tag, global: e.m.GlobalAt(engine.Value{Tag: tag})}
	if live := e.mem.Object(tag); live != nil && tag.Region() == memory.Heap {
		o.block = e.newBlock(live)
	}
	put(e, e.objects, tag, o)
	push(e, &e.named, o)
	return o
}

func (e *evaluator) newBlock(live *memory.Object) *plan.Block {
	allocator, ok := live.Owner.(*engine.Allocator)
	if !ok || allocator.Family == engine.Transient {
		giveUp(engine.Exception, "an exception object outlives its handler")
	}
	return &plan.Block{Symbol: e.madeUp("block", live.Size(), live.Align()), Align: live.Align(), Allocator: *allocator, Stage: e.stageOf(live)}
}

func (e *evaluator) madeUp(stem string, size, align uint64) *ir.Global {
	content := ir.ArrayOf(size, ir.I8)
	return &ir.Global{
		Name: plan.GeneratedPrefix + stem, Linkage: ir.Private, Defined: true,
		Content: content, Typ: e.module.PointerTo(content, 0), Align: align,
	}
}

// baseOf returns the address of an object's first byte at run time.
func (e *evaluator) baseOf(tag memory.Tag) ir.Value {
	live := e.mem.Object(tag)
	switch {
	case tag.Region() == memory.Stack:
		return e.slotOf(tag, live)
	case tag.Region() == memory.Heap:
		return e.blockSymbol(tag)
	}
	switch owner := live.Owner.(type) {
	case *ir.Global:
		e.checkNameable(owner)
		return owner
	case engine.Label:
		e.checkNameable(owner.Func)
		return &ir.BlockAddress{Typ: e.module.PointerTo(ir.I8, e.m.Layout.ProgramSpace), Func: owner.Func, Label: owner.Name}
	case engine.Locator:
		return e.locate(owner)
	case engine.Private:
		check(withoutModel(owner.Func))
	}
	return e.errnoAddress()
}

// locate emits the code that finds a library's constant.
func (e *evaluator) locate(l engine.Locator) ir.Value {
	pointer := e.module.PointerTo(ir.I8, 0)
	var p []ir.Value
	t := ir.FuncOf(pointer)
	if !l.Base.IsNull() {
		p, t = []ir.Value{e.address(l.Base, pointer)}, ir.FuncOf(pointer, pointer)
	}
	if l.Call != "" {
		p = []ir.Value{e.emitOptional(e.callOf(l.Call, t, p...))}
	}
	if l.Load {
		p[0] = e.emitLoad(pointer, e.convert(p[0], e.module.PointerTo(pointer, 0)), 1)
	}
	return e.emit(&ir.Inst{Op: ir.OpGEP, Typ: pointer, Elem: ir.I8, Args: []ir.Value{p[0], ir.ConstInt(ir.I64, l.Offset)}})
}

// blockSymbol gives a dangling pointer an address that is not null, which is all that it can be asked.
func (e *evaluator) blockSymbol(tag memory.Tag) *ir.Global {
	if block := e.object(tag).block; block != nil {
		return block.Symbol
	}
	if e.freed == nil {
		set(e, &e.freed, e.madeUp("freed", 16, 16))
		push(e, &e.plan.Added, &plan.Datum{Global: e.freed, Image: &plan.Image{Size: 16}})
	}
	return e.freed
}

// checkNameable makes sure that the output can refer to a global.
func (e *evaluator) checkNameable(g *ir.Global) {
	switch {
	case g.Module == e.module:
	case g.Module != nil:
		check(withoutLibraries) // a library's own symbol may not be linked
	case !slices.Contains(e.plan.Declarations, g):
		push(e, &e.plan.Declarations, g)
	}
}

// alignOf returns the alignment of a variable, or of a block that may have been freed.
func (e *evaluator) alignOf(o *object) uint64 {
	if o.block != nil {
		return o.block.Align
	}
	return e.mem.Object(o.tag).Align()
}

// relocation returns a cell of o as a pointer that the linker or the heap's rebuilding can supply.
func (e *evaluator) relocation(o *object, cell memory.Cell) (plan.Reloc, bool) {
	if e.isApple && (e.alignOf(o)|cell.Offset)%cell.Size != 0 {
		return plan.Reloc{}, false // that linker rejects a pointer that is not aligned
	}
	v, width := cell.Value, 8*int(cell.Size)
	if v.Kind() == memory.Derived { // the address of an extern_weak symbol
		if d := e.m.Derivation(v); d.Width == width && d.Terms[0].Scale == 1 && d.Terms[1].Object == 0 {
			v.Tag = d.Terms[0].Object
		}
	}
	if v.Kind() != memory.Pointer || v.Tag.Region() == memory.Stack || v.Tag == e.m.Errno().Pointer().Tag {
		return plan.Reloc{}, false
	}
	if live := e.mem.Object(v.Tag); live != nil {
		if _, located := live.Owner.(engine.Locator); located {
			return plan.Reloc{}, false
		}
	}
	r := plan.Reloc{Offset: cell.Offset, Size: cell.Size, Addend: engine.SignExtend(v.Bits, width)}
	switch base := e.baseOf(v.Tag).(type) {
	case *ir.Global:
		r.Target = base
	case *ir.BlockAddress:
		r.Target, r.Label = base.Func, base.Label
	}
	return r, !r.Target.ThreadLocal && !r.Target.DLLImport && width == e.m.Layout.Bits(r.Target.Typ)
}
