package partial

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/ir/symbol"
	"github.com/globalopt/globalopt/internal/models/rust"
	"github.com/globalopt/globalopt/memory"
)

// inputs gives a first use, as it comes to read them, the bytes that it is expected to find in
// variables and in its caller's memory, and has run time check each.
type inputs struct {
	*firstUseRun
	checks *checks
	locals localExpectations

	list     []*input // in the order in which they were met
	byTag    map[memory.Tag]*input
	borrowed map[*expectation]*input
	setByUse map[*ir.Global]*expectation // what the first uses within this one have left
	handed   []*ir.Global                // those whose addresses it has been given
	named    globalSet                   // what its code can come to name; nil until it is needed

	hasAskedOfPanics bool
}

// An input is a variable that a first use reads, or an object that it reaches through a pointer from run time.
// It is the Owner of the object that stands for one of those.
type input struct {
	tag      memory.Tag
	expected *expectation
	global   *ir.Global // nil if the object is borrowed
	address  ir.Value   // of a borrowed object at run time

	given     []memory.Cell // all that it has been supplied with
	settled   int           // how many of those have been dealt with
	isWritten bool
}

// maxBorrowed bounds the objects that run time must show to be apart.
const maxBorrowed = 16

func borrowedAt(mem *memory.Memory, tag memory.Tag) *input {
	if live := mem.Object(tag); live != nil {
		in, _ := live.Owner.(*input)
		return in
	}
	return nil
}

func newInputs(r *firstUseRun) *inputs {
	is := &inputs{
		firstUseRun: r, locals: localExpectations{r.m.Layout, map[*startup.Local]*expectation{}},
		byTag: map[memory.Tag]*input{}, borrowed: map[*expectation]*input{}, setByUse: map[*ir.Global]*expectation{},
	}
	is.checks = newChecks(is)
	r.mem.OnUnknownLoad(is.supply)
	return is
}

// unknown fills words with values that can be moved about, but not used.
func (is *inputs) unknown(words []engine.Value) { is.operands.define(words, nil, provenance{}) }

// argument gives input i of a routine its expected value, if it has one and the routine uses it.
func (is *inputs) argument(words []engine.Value, i int) {
	once := is.use.Once
	param := &ir.Param{Typ: once.Inputs[i].Type()}
	is.checks.params = append(is.checks.params, param)
	body, err := is.use.Func.Body()
	check(err)
	isUsed := slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in *ir.Inst) bool { return slices.Contains(in.Args, once.Inputs[i]) })
	})
	if isUsed && len(words) == 1 && (param.Typ.Kind == ir.PointerKind || param.Typ.Kind == ir.IntKind) {
		is.expect(words, once.Args[i], func() ir.Value { return param })
	}
}

// loadsClosure answers a load of the thread's variable in which libstdc++ passes a routine its closure.
func (is *inputs) loadsClosure(f *engine.Frame, load *ir.Inst) bool {
	once, p := is.use.Once, f.Operand(load, 0)[0]
	if once == nil || once.Callable == nil || is.m.GlobalAt(p) != once.Callable || p.Bits != 0 || load.Typ.Kind != ir.PointerKind || is.handOver != nil {
		return false
	}
	is.unknown(f.Result(load))
	is.expect(f.Result(load), once.Closure, func() ir.Value {
		return is.code.emitLoad(load.Typ, is.operands.address(p, is.module.PointerTo(load.Typ, 0)), load.Align)
	})
	return true
}

// loadsPanicCount answers Rust's question, on taking a lock, whether any thread is panicking. That
// is the one atomic variable which is expected to be as it started.
func (is *inputs) loadsPanicCount(f *engine.Frame, load *ir.Inst) bool {
	p := f.Operand(load, 0)[0]
	g := is.m.GlobalAt(p)
	if g == nil || p.Bits != 0 || load.Typ.Kind != ir.IntKind || !rust.IsPanicCount(g) {
		return false
	}
	if clear(f.Result(load)); !is.hasAskedOfPanics {
		is.hasAskedOfPanics = true
		is.checks.equal(func() ir.Value {
			test := is.code.copyOf(load)
			test.Args[0] = &ir.Address{Typ: load.Args[0].Type(), Base: g}
			return is.code.emit(test)
		}, memory.Bits(0))
	}
	return true
}

// expect sets a word to what a sketch says, on the condition that find's code gives the same.
func (is *inputs) expect(word []engine.Value, s startup.Sketch, find func() ir.Value) {
	if p, ok := is.locals.pointer(s); ok {
		word[0] = is.pointer(p, find)
	} else if s.IsKnown && s.Global == nil {
		word[0] = memory.Bits(s.Bits)
		is.checks.equal(find, word[0])
	}
}

// pointer returns an expected pointer, on the condition that find's code gives the same. Any pointer
// will do for the first that leads to a borrowed object.
func (is *inputs) pointer(p expectedPointer, find func() ir.Value) engine.Value {
	var v engine.Value
	switch lent := is.borrowed[p.object]; {
	case p.global != nil:
		address, err := is.m.Address(p.global)
		check(err)
		v, is.handed, is.named = address.Add(p.offset), append(is.handed, p.global), nil
	case lent != nil:
		v = engine.Value{Tag: lent.tag, Bits: p.offset}
	default:
		return is.borrow(p.object, p.offset, find)
	}
	is.checks.equal(find, v)
	return v
}

func (is *inputs) borrow(x *expectation, offset uint64, find func() ir.Value) engine.Value {
	if len(is.borrowed) == maxBorrowed {
		giveUp(engine.FirstUse, "it reads more than %d objects that may change before the first use", maxBorrowed)
	}
	lent := &input{expected: x, address: is.checks.locate(find, offset, x.align)}
	lent.tag = is.mem.Declare(x.size, x.align, memory.Open, lent, func(o *memory.Object) error {
		is.mem.Forget(o)
		return nil
	}).Pointer().Tag
	is.list, is.byTag[lent.tag], is.borrowed[x] = append(is.list, lent), lent, lent
	return engine.Value{Tag: lent.tag, Bits: offset}
}

// supply lets a load of forgotten bytes succeed, unless it may be one by which threads synchronize.
func (is *inputs) supply(live *memory.Object, offset, size uint64) {
	if !is.outside.isRunning {
		return
	}
	if live.Owner == any(is.use.Variable) && is.use.Once == nil && !is.mayBeRetry {
		is.outside.assumeInitial(is.objects.of(live.Pointer().Tag), false) // nothing can have changed the static yet
		return
	}
	is.outside.isRunning = false // the loads below only look
	defer func() { is.outside.isRunning = true }()
	if is.maySynchronize(is.m.Top().Inst()) {
		return
	}
	if in := is.inputFor(live); in != nil {
		for end := offset + size; offset < end; {
			offset = is.supplyNext(in, offset, end)
		}
	}
}

// maySynchronize reports whether an instruction is atomic, or calls a library that may take a lock.
func (is *inputs) maySynchronize(in *ir.Inst) bool {
	if _, isIntrinsic := engine.Intrinsic(in); isIntrinsic || !in.Op.IsCall() {
		return engine.IsAtomic(in)
	}
	isOfContainer := func(prefix string) bool { return strings.HasPrefix(symbol.Short(in.DirectCallee().Name), prefix) }
	containers := []string{"std::__cxx11::basic_string::", "std::__1::basic_string::", "std::_Rb_tree_", "std::__detail::"}
	return !is.analysis.CalleeEffects(in).BytesOnly && (in.DirectCallee() == nil || !slices.ContainsFunc(containers, isOfContainer))
}

// inputFor returns nil for a variable that is not likely to be as expected.
func (is *inputs) inputFor(live *memory.Object) *input {
	tag := live.Pointer().Tag
	if in := is.byTag[tag]; in != nil {
		return in
	}
	g, _ := live.Owner.(*ir.Global)
	if g == nil || g.Typ.AddrSpace != 0 || is.setByUse[g] == nil && !is.mayBeOnlyWriter(g) {
		return nil
	}
	in := &input{tag: tag, global: g, expected: cmp.Or(is.setByUse[g], is.all.started.of(g))}
	if in.expected == nil {
		in.expected = portrayer{is.evaluation, map[memory.Tag]*expectation{}}.of(live, is.outside.initial[tag])
	}
	is.list, is.byTag[tag] = append(is.list, in), in
	return in
}

// mayBeOnlyWriter reports whether the first use may write to a variable, or else nothing does after start-up.
func (is *inputs) mayBeOnlyWriter(g *ir.Global) bool {
	return is.isSettled(g) || slices.Contains(is.handed, g) ||
		slices.ContainsFunc(is.all.variables.writersOf(is.analysis, g), func(w *ir.Global) bool { return is.mayName()[w] })
}

// isSettled reports whether the module's code seems to leave a variable alone, but for start-up code that has become data.
func (is *inputs) isSettled(g *ir.Global) bool {
	return !slices.ContainsFunc(is.all.variables.writersOf(is.analysis, g), func(w *ir.Global) bool {
		return (is.all.started.of(g) == nil || !is.all.started.runs(w)) && !onlyLooksAt(w, g)
	})
}

func (is *inputs) mayName() globalSet {
	if is.named == nil {
		is.named = namedOnTheWay(append([]*ir.Global{is.use.Func}, is.handed...))
	}
	return is.named
}

// supplyNext stores a pointer or up to a word of bytes, and returns where to go on.
func (is *inputs) supplyNext(in *input, offset, end uint64) uint64 {
	isForgotten := func(at uint64) bool {
		_, err := is.mem.Load(engine.Value{Tag: in.tag, Bits: at}, 1)
		return err != nil
	}
	if !isForgotten(offset) {
		return offset + 1
	}
	word := is.m.Layout.PointerSize()
	cell := memory.Cell{Offset: offset - offset%word, Size: word}
	if p, ok := in.expected.pointerAt(cell.Offset); ok && allOf(cell, isForgotten) {
		cell.Value = is.pointer(p, func() ir.Value { return is.checks.load(in, cell.Offset, is.checks.pointer) })
		return is.give(in, cell)
	}
	_, isKnown := in.expected.byteAt(offset)
	isAlike := func(at uint64) bool {
		_, known := in.expected.byteAt(at)
		return known == isKnown && isForgotten(at)
	}
	for cell.Offset = offset; cell.Size > 1 && (offset%cell.Size != 0 || offset+cell.Size > end || !allOf(cell, isAlike)); {
		cell.Size /= 2
	}
	if isKnown {
		cell.Value = is.expectedBits(in, cell.Offset, cell.Size)
		is.checks.holds(in, cell)
		return is.give(in, cell)
	}
	var value [1]engine.Value
	is.unknown(value[:])
	cell.Value = value[0]
	return is.give(in, cell)
}

func allOf(cell memory.Cell, holds func(offset uint64) bool) bool {
	for i := range cell.Size {
		if !holds(cell.Offset + i) {
			return false
		}
	}
	return true
}

func (is *inputs) expectedBits(in *input, offset, size uint64) engine.Value {
	var bits uint64
	for i := range size {
		b, _ := in.expected.byteAt(offset + i)
		if is.m.Layout.BigEndian {
			i = size - 1 - i
		}
		bits |= uint64(b) << (8 * i)
	}
	return memory.Bits(bits)
}

func (is *inputs) give(in *input, cell memory.Cell) (end uint64) {
	check(is.mem.Store(engine.Value{Tag: in.tag, Bits: cell.Offset}, cell.Size, cell.Value))
	in.given = append(in.given, cell)
	return cell.Offset + cell.Size
}

// settle forgets what was supplied and has not changed, since run time has it already and other
// threads may be reading it. It then stores what has changed in the borrowed objects.
func (is *inputs) settle() {
	for _, in := range is.list {
		if is.forgetUnchanged(in); in.global != nil || !in.isWritten || !is.objects.isOpen(in.tag) {
			continue
		}
		is.publisher.send(is.objects.of(in.tag), is.objects.snapshot(in.tag), nil)
		check(is.mem.Unset(engine.Value{Tag: in.tag}, in.expected.size))
		is.mem.SetAccess(is.mem.Object(in.tag), memory.Shared)
	}
}

// forgetUnchanged leaves alone numbers that lie scattered among changed ones, as in a sieve, so that one copy covers them all.
func (is *inputs) forgetUnchanged(in *input) {
	const manyRuns = 16
	now := is.objects.snapshot(in.tag)
	var same []memory.Cell
	var sameBytes uint64
	for _, cell := range in.given[in.settled:] {
		if now.At(cell.Offset, cell.Size) == cell.Value {
			same, sameBytes = append(same, cell), sameBytes+cell.Size
		}
	}
	in.settled = len(in.given)
	in.isWritten = in.isWritten || knownBytes(now) > sameBytes
	isScattered := in.isWritten && in.global != nil && len(runsOf(same)) > manyRuns
	for _, cell := range same {
		if !isScattered || cell.Value.Kind() != memory.Plain {
			check(is.mem.Unset(engine.Value{Tag: in.tag, Bits: cell.Offset}, cell.Size))
		}
	}
}

func knownBytes(s *memory.Snapshot) (n uint64) {
	for _, data := range s.PlainChanges(nil) {
		n += uint64(len(data))
	}
	for cell := range s.Tagged() {
		n += cell.Size
	}
	return n
}

// mayDiffer reports whether other code can change an input. It cannot get at a closure, or at the cell of a Rust static.
func (is *inputs) mayDiffer(in *input) bool {
	if in.global == nil {
		return in.expected.isHeap
	}
	isCell := in.global == is.use.Variable && is.use.Once != nil && is.use.Once.OwnsClosure
	return !isCell && !is.all.variables.neverChanges(is.analysis, in.global)
}

// localsSet returns the sizes of the locals of its caller that the first use has changed.
func (is *inputs) localsSet() (sizes []uint64) {
	for _, in := range is.list {
		if in.global == nil && in.isWritten && !in.expected.isHeap {
			sizes = append(sizes, in.expected.size)
		}
	}
	return sizes
}

// doubtful returns a variable that the first use has read and other code writes to, or nil.
func (is *inputs) doubtful() *ir.Global {
	for _, in := range is.list {
		if g := in.global; g != nil && g != is.use.Variable && is.setByUse[g] == nil && !is.isSettled(g) {
			return g
		}
	}
	return nil
}

// judge refuses a first use that has read a variable which only other code writes to.
func (is *inputs) judge() {
	for _, in := range is.list {
		g := in.global
		if g != nil && !in.isWritten && is.setByUse[g] == nil && g != is.use.Variable && !is.isSettled(g) {
			check(errMayChange(g))
		}
	}
}

// leaves returns what another first use may expect once this one has run.
func (is *inputs) leaves() map[*ir.Global]*expectation {
	leaves := maps.Clone(is.setByUse)
	pt := portrayer{is.evaluation, map[memory.Tag]*expectation{}}
	for _, w := range is.reporter.foldedWrites() {
		if o := w.object; is.outside.initial[o.tag] != nil && is.objects.isOpen(o.tag) {
			leaves[o.global] = pt.of(is.mem.Object(o.tag), is.objects.snapshot(o.tag).Over(is.outside.initial[o.tag]))
		}
	}
	return leaves
}
