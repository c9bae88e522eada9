package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// An objectTable holds the record of each memory object that run time has to do with.
type objectTable struct {
	*evaluation
	byTag   tagIndex
	named   []*object // in the order in which kept code or an image first named them
	stages  []stageStart
	freed   *ir.Global // stands for every heap block that is gone
	isApple bool

	invariantsSeen int // how many of the machine's are marked in their records
}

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

	ownAddresses []uint64 // the offsets of pinned pointers that may point into the object itself
	loaded       []span   // the bytes from which kept code may have loaded a pointer, and followed it

	isCopied      bool     // residual code stores what folded code made of it, since that may not be early
	isAdopted     bool     // other modules can reach it through an early pointer
	predatesGuess bool     // the original code that a guess falls back on may free it
	isInvariant   bool     // see [objectTable.isInvariant]
	isFrozen      bool     // it was promised never to change again before kept code got its address
	feedsFloats   bool     // code that is kept for its floats reads it
	writtenBy     *attempt // the latest to write to it
	guessedBy     *attempt // the first, if that did so on a guess
}

// of returns the record of an object, starting one if need be.
func (ot *objectTable) of(tag memory.Tag) *object {
	if o := ot.byTag.get(tag); o != nil {
		return o
	}
	o := &object{tag: tag, global: ot.m.GlobalAt(engine.Value{Tag: tag})}
	if live := ot.mem.Object(tag); live != nil && tag.Region() == memory.Heap {
		o.block = ot.newBlock(live)
	}
	ot.byTag.add(o, len(ot.named))
	ot.named = append(ot.named, o)
	ot.mem.OnRollback(func() {
		ot.byTag.remove(o)
		ot.named = ot.named[:len(ot.named)-1]
	})
	return o
}

func (ot *objectTable) newBlock(live *memory.Object) *plan.Block {
	allocator, ok := live.Owner.(*engine.Allocator)
	if !ok || allocator.Family == engine.Transient {
		giveUp(engine.Exception, "an exception object outlives its handler")
	}
	return &plan.Block{Symbol: ot.madeUp("block", live.Size(), live.Align()), Align: live.Align(), Allocator: *allocator, Stage: ot.stageOf(live)}
}

func (ot *objectTable) madeUp(stem string, size, align uint64) *ir.Global {
	content := ir.ArrayOf(size, ir.I8)
	return &ir.Global{
		Name: plan.GeneratedPrefix + stem, Linkage: ir.Private, Defined: true, Serial: len(ot.named) + 1,
		Content: content, Typ: ot.module.PointerTo(content, 0), Align: align,
	}
}

// baseOf returns the address of an object's first byte at run time.
func (ot *objectTable) baseOf(tag memory.Tag) ir.Value {
	live := ot.mem.Object(tag)
	switch {
	case tag.Region() == memory.Stack:
		return ot.slotOf(tag, live)
	case tag.Region() == memory.Heap:
		return ot.blockSymbol(tag)
	}
	switch owner := live.Owner.(type) {
	case *ir.Global:
		ot.checkNameable(owner)
		return owner
	case engine.Label:
		ot.checkNameable(owner.Func)
		return &ir.BlockAddress{Typ: ot.module.PointerTo(ir.I8, ot.m.Layout.ProgramSpace), Func: owner.Func, Label: owner.Name}
	case *input:
		return owner.address
	case engine.Locator:
		return ot.locate(owner)
	case engine.Private:
		check(withoutModel(owner.Func))
	}
	return ot.publisher.errnoAddress()
}

// locate emits the code that finds a library's constant.
func (ot *objectTable) locate(l engine.Locator) ir.Value {
	pointer := ot.module.PointerTo(ir.I8, 0)
	var p []ir.Value
	t := ir.FuncOf(pointer)
	if !l.Base.IsNull() {
		p, t = []ir.Value{ot.operands.address(l.Base, pointer)}, ir.FuncOf(pointer, pointer)
	}
	if !l.With.IsNull() {
		p, t = append(p, ot.operands.address(l.With, pointer)), ir.FuncOf(pointer, pointer, pointer)
	}
	if l.Call != "" {
		p = []ir.Value{ot.code.emitOptional(ot.code.callOf(l.Call, t, p...))}
	}
	if l.Load {
		p[0] = ot.code.emitLoad(pointer, ot.code.convert(p[0], ot.module.PointerTo(pointer, 0)), 1)
	}
	return ot.code.emit(&ir.Inst{Op: ir.OpGEP, Typ: pointer, Elem: ir.I8, Args: []ir.Value{p[0], ir.ConstInt(ir.I64, l.Offset)}})
}

// blockSymbol gives a dangling pointer an address that is not null, which is all that it can be asked.
func (ot *objectTable) blockSymbol(tag memory.Tag) *ir.Global {
	if block := ot.of(tag).block; block != nil {
		return block.Symbol
	}
	if ot.freed == nil {
		set(ot.mem, &ot.freed, ot.madeUp("freed", 16, 16))
		push(ot.mem, &ot.plan.Added, &plan.Datum{Global: ot.freed, Image: &plan.Image{Size: 16}})
	}
	return ot.freed
}

// checkNameable makes sure that the output can refer to a global.
func (ot *objectTable) checkNameable(g *ir.Global) {
	switch {
	case g.Module == ot.module:
	case g.Module != nil:
		check(withoutLibraries) // a library's own symbol may not be linked
	case !slices.Contains(ot.plan.Declarations, g):
		push(ot.mem, &ot.plan.Declarations, g)
	}
}

// alignOf returns the alignment of a variable, or of a block that may have been freed.
func (ot *objectTable) alignOf(o *object) uint64 {
	if o.block != nil {
		return o.block.Align
	}
	return ot.mem.Object(o.tag).Align()
}

// relocation returns a cell of o as a pointer that the linker or the heap's rebuilding can supply.
func (ot *objectTable) relocation(o *object, cell memory.Cell) (plan.Reloc, bool) {
	if ot.isApple && (ot.alignOf(o)|cell.Offset)%cell.Size != 0 {
		return plan.Reloc{}, false // that linker rejects a pointer that is not aligned
	}
	v, width := cell.Value, 8*int(cell.Size)
	if v.Kind() == memory.Derived { // the address of an extern_weak symbol
		if d := ot.m.Derivation(v); d.Width == width && d.Terms[0].Scale == 1 && d.Terms[1].Object == 0 {
			v.Tag = d.Terms[0].Object
		}
	}
	if v.Kind() != memory.Pointer || v.Tag.Region() == memory.Stack || v.Tag == ot.m.Errno().Pointer().Tag {
		return plan.Reloc{}, false
	}
	if live := ot.mem.Object(v.Tag); live != nil {
		switch live.Owner.(type) {
		case engine.Locator, *input:
			return plan.Reloc{}, false
		}
	}
	r := plan.Reloc{Offset: cell.Offset, Size: cell.Size, Addend: engine.SignExtend(v.Bits, width)}
	switch base := ot.baseOf(v.Tag).(type) {
	case *ir.Global:
		r.Target = base
	case *ir.BlockAddress:
		r.Target, r.Label = base.Func, base.Label
	}
	return r, !r.Target.ThreadLocal && !r.Target.DLLImport && width == ot.m.Layout.Bits(r.Target.Typ)
}

// traverse visits, once each, the objects that words point to and those that visit adds.
func (ot *objectTable) traverse(words []engine.Value, visit func(tag memory.Tag, add func(memory.Tag))) {
	seen := map[memory.Tag]bool{}
	var work []memory.Tag
	add := func(tag memory.Tag) {
		if !seen[tag] {
			seen[tag], work = true, append(work, tag)
		}
	}
	for ot.operands.eachObject(words, add); len(work) > 0; work = work[1:] {
		visit(work[0], add)
	}
}

// isInvariant reports whether llvm.invariant.start has covered an object, as it does a C++ constant once that is initialized.
func (ot *objectTable) isInvariant(o *object) bool {
	invariants := ot.m.Invariants()
	for _, live := range invariants[ot.invariantsSeen:] {
		set(ot.mem, &ot.of(live.Pointer().Tag).isInvariant, true)
	}
	if ot.invariantsSeen < len(invariants) {
		set(ot.mem, &ot.invariantsSeen, len(invariants))
	}
	return o.isInvariant
}

// isOpen reports whether folded code can have changed an object.
func (ot *objectTable) isOpen(tag memory.Tag) bool {
	live := ot.mem.Object(tag)
	if live == nil || live.Access() != memory.Open {
		return false
	}
	if private, ok := live.Owner.(engine.Private); ok {
		check(withoutModel(private.Func))
	}
	return true
}

func (ot *objectTable) snapshot(tag memory.Tag) *memory.Snapshot {
	s, err := ot.mem.Snapshot(ot.mem.Object(tag))
	check(err)
	return s
}

// eachRef visits the globals that the definition of a global's object names.
func (ot *objectTable) eachRef(tag memory.Tag, visit func(memory.Tag)) {
	if g := ot.m.GlobalAt(engine.Value{Tag: tag}); g != nil {
		for _, ref := range g.Refs() {
			visit(ot.m.Object(ref).Pointer().Tag)
		}
	}
}
