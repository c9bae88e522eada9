package partial

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// checks is the code that comes before a first use's copying. It reads a borrowed object in the order
// of the original and stops at the first difference, so it reads nothing that the original would not.
// A variable cannot be too short, so all that is read of it is compared at once.
type checks struct {
	*inputs
	list      *residual
	params    []*ir.Param
	pointer   *ir.Type
	otherwise *ir.Block

	streak   streak
	open     map[*input]*variableCheck // since the last inner first use
	deferred []*variableCheck
	apart    map[[2]any]bool // the pairs of extents that have been checked
	ending   []*ir.Inst      // what comes after the copying
	models   []*plan.Datum
	steps    uint64 // that its loops take
	canFail  bool
}

// A streak is a series of reads of one size, each right after the last, whose check is yet to be emitted.
type streak struct {
	of                *input
	start, end, width uint64
}

// A variableCheck compares numbers in a variable. Its code is emitted once they are all known.
type variableCheck struct {
	of            *input
	cells         []memory.Cell
	test, proceed *ir.Block
}

func newChecks(is *inputs) *checks {
	return &checks{
		inputs: is, list: &residual{evaluation: is.evaluation}, pointer: is.module.PointerTo(ir.I8, 0),
		otherwise: &ir.Block{}, open: map[*input]*variableCheck{}, apart: map[[2]any]bool{},
	}
}

// emit makes what emitter emits the next part of the checks.
func (ck *checks) emit(emitter func()) {
	const maxSize = 1 << 13
	copying := ck.code
	defer func() { ck.code = copying }()
	ck.code = ck.list
	if s := ck.streak; s.of != nil {
		ck.streak = streak{}
		ck.compareInOrder(s)
	}
	if emitter(); ck.list.size() > maxSize {
		giveUp(engine.FirstUse, "it reads too much that may change before the first use")
	}
}

// require goes on if a comparison holds. The original may not branch on a, so it may be undefined.
func (ck *checks) require(a ir.Value, pred ir.Pred, b ir.Value) {
	ck.canFail = true
	test{guesser: ck.guesser, otherwise: ck.otherwise}.require(ck.code.emitOp(ir.OpFreeze, a.Type(), a), pred, b)
}

func (ck *checks) equal(find func() ir.Value, want engine.Value) {
	ck.emit(func() {
		have := find()
		ck.require(have, ir.EQ, ck.operands.operand(have.Type(), []engine.Value{want}))
	})
}

func (ck *checks) load(in *input, offset uint64, t *ir.Type) ir.Value {
	return ck.code.emitLoad(t, ck.operands.address(engine.Value{Tag: in.tag, Bits: offset}, ck.module.PointerTo(t, 0)), 1)
}

func (ck *checks) number(n uint64) ir.Value {
	return ir.ConstInt(ir.Int(ck.m.Layout.PointerBits(0)), int64(n))
}

func (ck *checks) advance(p, bytes ir.Value) ir.Value {
	return ck.code.emit(&ir.Inst{Op: ir.OpGEP, Typ: ck.pointer, Elem: ir.I8, Args: []ir.Value{p, bytes}})
}

// locate returns the start of an object, from code that finds a pointer to an offset in it.
func (ck *checks) locate(find func() ir.Value, offset, align uint64) (start ir.Value) {
	ck.emit(func() {
		p := ck.code.emitOp(ir.OpFreeze, ck.pointer, ck.code.convert(find(), ck.pointer))
		start = ck.advance(p, ck.number(-offset))
		word := ck.number(0).Type()
		address := ck.code.convert(start, word)
		ck.require(p, ir.NE, &ir.Zero{Typ: ck.pointer})
		ck.require(ck.code.emitOp(ir.OpAnd, word, address, ck.number(align-1)), ir.EQ, ck.number(0))
	})
	return start
}

// holds requires that an input has the expected number in a cell.
func (ck *checks) holds(in *input, cell memory.Cell) {
	switch s := &ck.streak; {
	case in.global == nil && s.of == in && s.end == cell.Offset && s.width == cell.Size:
		s.end += cell.Size
	case in.global == nil:
		ck.emit(func() { *s = streak{in, cell.Offset, cell.Offset + cell.Size, cell.Size} })
	case ck.open[in] != nil:
		ck.open[in].cells = append(ck.open[in].cells, cell)
	case !ck.all.variables.neverChanges(ck.analysis, in.global):
		v := &variableCheck{of: in, cells: []memory.Cell{cell}, test: &ir.Block{}, proceed: &ir.Block{}}
		ck.open[in], ck.deferred = v, append(ck.deferred, v)
		ck.emit(func() {
			ck.code.emitJump(v.test)
			ck.code.emitLabel(v.proceed)
		})
	}
}

// roundsToNearest adds a quarter and three quarters of the last place to one. Any other mode gives both
// sums alike. This does not count among the checks that can fail: an outer first use makes it first.
func (ck *checks) roundsToNearest() {
	const one, quarter, threeQuarters = 0x3f800000, 0x33000000, 0x33c00000
	ck.emit(func() {
		hidden := func(bits uint64) ir.Value { return ck.code.hide(&ir.Scalar{Typ: ir.Float, Words: []uint64{bits}}) }
		plus := func(bits uint64) ir.Value {
			return ck.code.convert(ck.code.emitOp(ir.OpFAdd, ir.Float, hidden(one), hidden(bits)), ir.I32)
		}
		test{guesser: ck.guesser, otherwise: ck.otherwise}.require(plus(quarter), ir.NE, plus(threeQuarters))
	})
}

// fence keeps a fence, which may be meant for what the caller has done or will do.
func (ck *checks) fence(in *ir.Inst) {
	if !slices.ContainsFunc(ck.ending, func(other *ir.Inst) bool { return other.Source.Text == in.Source.Text }) {
		keep := func() { ck.code.emit(ck.code.copyOf(in)) }
		ck.emit(keep)
		ck.endWith(keep)
	}
}

// endWith makes what emitter emits, which has no branch, come after all of the copying.
func (ck *checks) endWith(emitter func()) {
	copying := ck.code
	defer func() { ck.code = copying }()
	ck.code = &residual{evaluation: ck.evaluation}
	emitter()
	ck.ending = append(ck.ending, ck.code.allocas...)
	for _, s := range ck.code.statements {
		ck.ending = append(ck.ending, s.inst)
	}
}

func (ck *checks) compareWord(in *input, offset, size uint64) {
	t := ir.Int(8 * int(size))
	ck.require(ck.load(in, offset, t), ir.EQ, ir.ConstInt(t, int64(ck.expectedBits(in, offset, size).Bits)))
}

func (ck *checks) compareInOrder(s streak) {
	const unrolled, stepsPerTurn = 4, 8
	if turns := (s.end - s.start) / s.width; turns > unrolled {
		ck.steps += turns * stepsPerTurn
		ck.compareInLoop(s)
		return
	}
	for at := s.start; at < s.end; at += s.width {
		ck.compareWord(s.of, at, s.width)
	}
}

func (ck *checks) compareInLoop(s streak) {
	before, loop, latch, done := &ir.Block{}, &ir.Block{}, &ir.Block{}, &ir.Block{}
	t, zero := ir.Int(8*int(s.width)), ck.number(0)
	have, want := ck.operands.address(engine.Value{Tag: s.of.tag, Bits: s.start}, ck.pointer), ck.model(s.of, s.start, s.end)
	for _, b := range []*ir.Block{before, loop} {
		ck.code.emitJump(b)
		ck.code.emitLabel(b)
	}
	index := ck.code.emit(&ir.Inst{Op: ir.OpPhi, Typ: zero.Type(), Targets: []*ir.Block{before, latch}})
	element := func(base ir.Value) ir.Value {
		return ck.code.emitLoad(t, ck.code.convert(ck.advance(base, index), ck.module.PointerTo(t, 0)), 1)
	}
	ck.require(element(have), ir.EQ, element(want))
	ck.code.emitJump(latch)
	ck.code.emitLabel(latch)
	next := ck.code.emitOp(ir.OpAdd, index.Typ, index, ck.number(s.width))
	more := ck.code.emit(&ir.Inst{Op: ir.OpICmp, Pred: ir.NE, Typ: ir.I1, Args: []ir.Value{next, ck.number(s.end - s.start)}})
	ck.code.emit(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Args: []ir.Value{more}, Targets: []*ir.Block{loop, done}})
	ck.code.emitLabel(done)
	index.Args = []ir.Value{zero, next}
}

// model adds a variable that holds the expected bytes of a range.
func (ck *checks) model(in *input, start, end uint64) ir.Value {
	data := make([]byte, end-start)
	for i := range data {
		data[i], _ = in.expected.byteAt(start + uint64(i))
	}
	d := &plan.Datum{Global: ck.objects.madeUp("expected", end-start, 1), Image: &plan.Image{Size: end - start}}
	// Zeros take no room in the file unless they are constant.
	if d.Constant = slices.Max(data) != 0; d.Constant {
		d.Image.Chunks = []plan.Chunk{{Bytes: data}}
	}
	ck.models = append(ck.models, d)
	return &ir.Address{Typ: ck.pointer, Base: d.Global}
}

// runsOf merges the cells that touch, in the order of their offsets.
func runsOf(cells []memory.Cell) (runs []memory.Cell) {
	for _, cell := range slices.SortedFunc(slices.Values(cells), func(a, b memory.Cell) int { return cmp.Compare(a.Offset, b.Offset) }) {
		if last := len(runs) - 1; last >= 0 && runs[last].Offset+runs[last].Size >= cell.Offset {
			runs[last].Size = max(runs[last].Size, cell.Offset+cell.Size-runs[last].Offset)
		} else {
			runs = append(runs, memory.Cell{Offset: cell.Offset, Size: cell.Size})
		}
	}
	return runs
}

// compareVariable bridges scattered reads with the bytes that the first use writes, which no other thread may touch either.
func (ck *checks) compareVariable(v *variableCheck) {
	const manyRuns, longRun, bytesPerStep = 16, 32, 16
	runs := runsOf(v.cells)
	if len(runs) > manyRuns && v.of.isWritten {
		for offset, data := range ck.objects.snapshot(v.of.tag).PlainChanges(nil) {
			written := memory.Cell{Offset: offset, Size: uint64(len(data))}
			if allOf(written, func(at uint64) bool { _, ok := v.of.expected.byteAt(at); return ok }) {
				runs = append(runs, written)
			}
		}
		runs = runsOf(runs)
	}
	for _, run := range runs {
		end := run.Offset + run.Size
		if run.Size > longRun && ck.guesser.isFromLibrary("memcmp") {
			have := ck.operands.address(engine.Value{Tag: v.of.tag, Bits: run.Offset}, ck.pointer)
			order := test{guesser: ck.guesser}.call("memcmp", ir.I32, have, ck.model(v.of, run.Offset, end), ck.number(run.Size))
			ck.require(order, ir.EQ, ir.ConstInt(ir.I32, 0))
			ck.steps += run.Size / bytesPerStep
			continue
		}
		for at, size := run.Offset, uint64(0); at < end; at += size {
			size = 1 << (bits.Len64(min(end-at, 8)) - 1)
			ck.compareWord(v.of, at, size)
		}
	}
}

// An extent is where an input or a variable lies at run time.
type extent struct {
	of    any
	start ir.Value
	size  uint64
}

// requireApart checks what evaluation took for granted: that a borrowed object overlaps no other, and no variable.
func (ck *checks) requireApart() {
	word := ck.number(0).Type()
	var borrowed, variables []extent
	for _, in := range ck.inputs.list {
		if in.global == nil && in.expected.size > 0 {
			borrowed = append(borrowed, extent{in, ck.code.convert(in.address, word), in.expected.size})
		}
	}
	if len(borrowed) == 0 {
		return
	}
	for _, g := range slices.SortedFunc(maps.Keys(ck.mayName()), inModuleOrder) {
		if g.Kind == ir.Variable && !g.ThreadLocal && g.Typ.AddrSpace == 0 && !g.DLLImport && (!g.Constant || !g.UnnamedAddr) {
			variables = append(variables, extent{g, &ir.Address{Typ: word, Base: g}, max(ck.m.Object(g).Size(), 1)})
		}
	}
	for i, a := range borrowed {
		for _, b := range slices.Concat(borrowed[:i], variables) {
			if ck.apart[[2]any{a.of, b.of}] {
				continue
			}
			ck.apart[[2]any{a.of, b.of}] = true
			// They overlap if a's last byte is fewer than both sizes, less one, past b's first.
			last := ck.code.emitOp(ir.OpAdd, word, a.start, ck.number(a.size-1))
			ck.require(ck.code.emitOp(ir.OpSub, word, last, b.start), ir.UGE, ck.number(a.size+b.size-1))
		}
	}
}

// prependTo puts the checks before a first use's copying, and reports whether they can fail.
func (ck *checks) prependTo(c *plan.Constructor) (canFail bool) {
	copying := c.Residual
	last := copying.Blocks[len(copying.Blocks)-1]
	last.Terminator().Args = []ir.Value{ir.ConstInt(ir.I1, 1)}
	last.Insts = slices.Insert(last.Insts, len(last.Insts)-1, ck.ending...)
	ck.emit(func() {
		ck.requireApart()
		ck.code.emitJump(copying.Blocks[0])
		for _, v := range ck.deferred {
			ck.code.emitLabel(v.test)
			ck.compareVariable(v)
			ck.code.emitJump(v.proceed)
		}
		if ck.canFail || ck.rounds {
			ck.code.emitLabel(ck.otherwise)
			ck.code.emit(&ir.Inst{Op: ir.OpRet, Typ: ir.Void, Args: []ir.Value{ir.ConstInt(ir.I1, 0)}})
		}
	})
	set(ck.mem, &ck.plan.Added, slices.Concat(ck.plan.Added, ck.models))
	c.Steps -= min(c.Steps, ck.steps+uint64(ck.list.size()))
	ck.list.params = ck.params
	c.Residual = ck.list.assemble()
	entry := c.Residual.Blocks[0]
	locals := slices.IndexFunc(copying.Blocks[0].Insts, func(in *ir.Inst) bool { return in.Op != ir.OpAlloca })
	entry.Insts, copying.Blocks[0].Insts = slices.Concat(copying.Blocks[0].Insts[:locals], entry.Insts), copying.Blocks[0].Insts[locals:]
	c.Residual.Blocks = append(c.Residual.Blocks, copying.Blocks...)
	c.Residual.Number()
	return ck.canFail
}
