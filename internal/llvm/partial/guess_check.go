package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/internal/models/libcxx"
	"github.com/globalopt/globalopt/internal/models/libstdcxx"
	"github.com/globalopt/globalopt/memory"
)

// canTest reports whether residual code can find out that a setting holds.
func (gs *guesser) canTest(s engine.Setting) bool {
	switch s {
	case engine.CLocale:
		return gs.probes.Locale && gs.isFromLibrary("setlocale") && gs.isFromLibrary("uselocale")
	case engine.ClassicLocale:
		copyGlobal, _, _ := gs.localeFunctions()
		return gs.isFromLibrary(copyGlobal)
	case engine.Subnormals:
		return !gs.isFastMath && !gs.m.Target.ExcessPrecision
	case engine.OneThread:
		return gs.probes.SingleThreaded && gs.isFromLibrary(libc.SingleThreadedFlag)
	}
	return false
}

// isFromLibrary reports whether a name in the module means the system library's symbol.
func (gs *guesser) isFromLibrary(name string) bool {
	g := gs.module.Lookup(name)
	return g == nil || !g.Defined
}

// emitTest emits code that goes on if the guess holds, and otherwise branches to a block.
func (gs *guesser) emitTest(otherwise *ir.Block) {
	t := test{gs, otherwise, gs.module.PointerTo(ir.I8, 0)}
	if gs.guess.settings&engine.OneThread != 0 {
		t.oneThread()
	}
	for _, o := range gs.guess.variables {
		t.holdsInitializer(o)
	}
	if gs.guess.settings&engine.Subnormals != 0 {
		t.subnormals()
	}
	if gs.guess.settings&engine.CLocale != 0 {
		t.cLocale()
	}
	if gs.guess.settings&engine.ClassicLocale != 0 {
		t.classicLocale()
	}
}

// A test is a chain of comparisons.
type test struct {
	*guesser
	otherwise *ir.Block
	pointer   *ir.Type
}

func (t test) require(a ir.Value, pred ir.Pred, b ir.Value) {
	next := &ir.Block{}
	holds := t.code.emit(&ir.Inst{Op: ir.OpICmp, Pred: pred, Typ: ir.I1, Args: []ir.Value{a, b}})
	t.code.emit(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Args: []ir.Value{holds}, Targets: []*ir.Block{next, t.otherwise}})
	t.code.emitLabel(next)
}

func (t test) call(name string, result *ir.Type, args ...ir.Value) ir.Value {
	signature := ir.FuncOf(result)
	for _, arg := range args {
		signature.Fields = append(signature.Fields, arg.Type())
	}
	return t.code.emit(t.code.callOf(name, signature, args...))
}

// oneThread asks glibc through a weak symbol, which releases before 2.32 lack.
func (t test) oneThread() {
	flag := t.m.Declare(libc.SingleThreadedFlag, ir.I8)
	if flag.Module == nil {
		flag.Linkage = ir.ExternWeak
	}
	t.objects.checkNameable(flag)
	address := &ir.Address{Typ: t.pointer, Base: flag}
	t.require(address, ir.NE, &ir.Zero{Typ: t.pointer})
	t.require(t.code.emitLoad(ir.I8, address, 1), ir.NE, ir.ConstInt(ir.I8, 0))
}

// subnormals doubles the least subnormal, which gives zero if either operands or results are flushed.
func (t test) subnormals() {
	least := t.code.hide(&ir.Scalar{Typ: ir.Double, Words: []uint64{1}})
	t.require(t.code.convert(t.code.emitOp(ir.OpFAdd, ir.Double, least, least), ir.I64), ir.NE, ir.ConstInt(ir.I64, 0))
}

// cLocale requires that the process's locale is named "C", and that the thread has none of its own.
func (t test) cLocale() {
	null := &ir.Zero{Typ: t.pointer}
	name := t.call("setlocale", t.pointer, ir.ConstInt(ir.I32, t.probes.AllCategories), null)
	for i, char := range []byte("C\x00") {
		at := t.code.emit(&ir.Inst{Op: ir.OpGEP, Typ: t.pointer, Elem: ir.I8, Args: []ir.Value{name, ir.ConstInt(ir.I32, int64(i))}})
		t.require(t.code.emitLoad(ir.I8, at, 1), ir.EQ, ir.ConstInt(ir.I8, int64(char)))
	}
	if t.probes.ThreadLocale {
		word := ir.Int(t.m.Layout.PointerBits(0))
		t.require(t.code.convert(t.call("uselocale", t.pointer, null), word), ir.EQ, ir.ConstInt(word, libc.GlobalLocale))
	}
}

// localeFunctions names those of the module's C++ library with which to test its global locale.
func (gs *guesser) localeFunctions() (copyGlobal, destroy, classic string) {
	if copyGlobal, destroy, classic, ok := libcxx.LocaleFunctions(gs.module); ok {
		return copyGlobal, destroy, classic
	}
	return libstdcxx.CopyGlobalLocale, libstdcxx.DestroyLocale, libstdcxx.ClassicLocale
}

// classicLocale makes a copy of the global locale, which is one pointer, and compares it with the classic one.
func (t test) classicLocale() {
	size := t.m.Layout.PointerSize()
	locale := t.code.newAlloca(t.pointer, size)
	copyGlobal, destroy, classic := t.localeFunctions()
	result := ir.Void
	if g := t.module.Lookup(copyGlobal); g != nil { // WebAssembly checks the type, and there both return the object
		result = g.Content.Elem
	}
	t.call(copyGlobal, result, t.code.convert(locale, t.pointer))
	global := t.code.emitLoad(t.pointer, locale, size)
	t.call(destroy, result, t.code.convert(locale, t.pointer))
	t.require(global, ir.EQ, t.code.emitLoad(t.pointer, t.code.convert(t.call(classic, t.pointer), locale.Typ), size))
}

// holdsInitializer compares a small variable word by word, and a large one with a copy of its initializer.
func (t test) holdsInitializer(o *object) {
	const maxWords = 8
	initial, word := t.outside.initial[o.tag], t.m.Layout.PointerSize()
	if initial.Size() <= maxWords*word {
		t.holdsWords(o, initial, word)
		return
	}
	image := t.imager.imageOf(o, initial)
	model := t.objects.madeUp("initial", image.Size, word)
	// Zeros take no room in the file unless they are constant.
	push(t.mem, &t.plan.Added, &plan.Datum{Global: model, Image: image, Constant: len(image.Chunks)+len(image.Relocs) > 0})
	size := ir.ConstInt(ir.Int(t.m.Layout.PointerBits(0)), int64(image.Size))
	order := t.call("memcmp", ir.I32, t.publisher.addressFor(o, 0, ir.I8), &ir.Address{Typ: t.pointer, Base: model}, size)
	t.require(order, ir.EQ, ir.ConstInt(ir.I32, 0))
	set(t.mem, &t.code.bytesMoved, t.code.bytesMoved+4*image.Size) // the original may never touch these pages
}

func (t test) holdsWords(o *object, want *memory.Snapshot, size uint64) {
	for offset := uint64(0); offset < want.Size(); offset += size {
		for size > want.Size()-offset {
			size /= 2
		}
		integer := ir.Int(8 * int(size))
		have := t.code.emitLoad(integer, t.publisher.addressFor(o, offset, integer), t.publisher.alignAt(o, offset, size))
		t.require(have, ir.EQ, t.operands.operand(integer, []engine.Value{want.At(offset, size)}))
	}
}
