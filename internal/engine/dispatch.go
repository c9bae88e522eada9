package engine

import (
	"math"
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
)

// How far [dispatch] goes. They are types so that each gets its own copy of the loop:
// testing a flag for every op cost 12% more instructions.
type (
	allOps [0]struct{}
	oneOp  [1]struct{}
)

// dispatch runs register code until the fuel is spent, or until an op meets a case that it does
// not cover; then it reports false, and the top frame is at that op. With oneOp, it stops after
// an op that completes, and reports true.
//
// It is one function because a call for each op would double the time. A case continues the loop
// if it completes, and otherwise leaves the switch having written nothing.
func dispatch[Extent allOps | oneOp](m *Machine) bool {
	var extent Extent
	o, regs := resume(m.Top())
	for done := false; !done; done = len(extent) == 1 {
		a, b := o.A.In(regs), o.B.In(regs)
		switch o.Code {
		case regcode.Slow:
		case regcode.Move:
			o = o.set(regs, *a)
			continue
		case regcode.Add:
			if plain(a, b) {
				o = o.setBits(regs, (a.Bits+b.Bits)&o.X)
				continue
			}
		case regcode.AddChecked:
			if r := (a.Bits + b.Bits) & o.X; plain(a, b) && !o.addWraps(a.Bits, b.Bits, r) {
				o = o.setBits(regs, r)
				continue
			}
		case regcode.Sub:
			if a.Tag == b.Tag && a.Tag&memlayout.NotAddress == 0 {
				o = o.setBits(regs, (a.Bits-b.Bits)&o.X)
				continue
			}
		case regcode.SubChecked:
			if r := (a.Bits - b.Bits) & o.X; plain(a, b) && !o.addWraps(r, b.Bits, a.Bits) {
				o = o.setBits(regs, r)
				continue
			}
		case regcode.Mul:
			if plain(a, b) {
				o = o.setBits(regs, a.Bits*b.Bits&o.X)
				continue
			}
		case regcode.MulChecked:
			if r, ok := o.checkedProduct(*a, *b); ok {
				o = o.setBits(regs, r)
				continue
			}
		case regcode.Scale:
			if s := (*regcode.Scaling)(unsafe.Pointer(b)); a.Tag == 0 && (a.Bits-s.Low)&o.X <= s.Span {
				o = o.setBits(regs, (a.Bits*s.Factor+s.Offset)&o.X)
				continue
			}
		case regcode.UDiv:
			if plain(a, b) && b.Bits != 0 && (o.Flags == 0 || a.Bits%b.Bits == 0) {
				o = o.setBits(regs, a.Bits/b.Bits)
				continue
			}
		case regcode.URem:
			if plain(a, b) && b.Bits != 0 {
				o = o.setBits(regs, a.Bits%b.Bits)
				continue
			}
		case regcode.SDiv:
			if x, y := o.signed(a.Bits), o.signed(b.Bits); plain(a, b) && y != 0 && y != -1 && (o.Flags == 0 || x%y == 0) {
				o = o.setBits(regs, uint64(x/y)&o.X)
				continue
			}
		case regcode.SRem:
			if y := o.signed(b.Bits); plain(a, b) && y != 0 && y != -1 {
				o = o.setBits(regs, uint64(o.signed(a.Bits)%y)&o.X)
				continue
			}
		case regcode.Shl:
			if r := a.Bits << (b.Bits & 63) & o.X; plain(a, b) && b.Bits < uint64(o.Size) && (o.Flags == 0 || !o.shlWraps(a.Bits, b.Bits, r)) {
				o = o.setBits(regs, r)
				continue
			}
		case regcode.LShr:
			if r := a.Bits >> (b.Bits & 63); plain(a, b) && b.Bits < uint64(o.Size) && (o.Flags == 0 || r<<(b.Bits&63) == a.Bits) {
				o = o.setBits(regs, r)
				continue
			}
		case regcode.AShr:
			r := uint64(o.signed(a.Bits)>>(b.Bits&63)) & o.X
			if plain(a, b) && b.Bits < uint64(o.Size) && (o.Flags == 0 || r<<(b.Bits&63)&o.X == a.Bits) {
				o = o.setBits(regs, r)
				continue
			}
		case regcode.And:
			if plain(a, b) {
				o = o.setBits(regs, a.Bits&b.Bits)
				continue
			}
		case regcode.Or:
			if plain(a, b) && a.Bits&b.Bits&o.X == 0 {
				o = o.setBits(regs, a.Bits|b.Bits)
				continue
			}
		case regcode.Xor:
			if plain(a, b) {
				o = o.setBits(regs, a.Bits^b.Bits)
				continue
			}
		case regcode.Trunc:
			if a.Tag == 0 && o.truncates(a.Bits) {
				o = o.setBits(regs, a.Bits&o.X)
				continue
			}
		case regcode.ZExt:
			if a.Tag == 0 && a.Bits <= o.X {
				o = o.setBits(regs, a.Bits)
				continue
			}
		case regcode.SExt:
			if a.Tag == 0 {
				o = o.setBits(regs, uint64(o.signed(a.Bits))&o.X)
				continue
			}
		case regcode.AddWide, regcode.MulWide:
			if o.tryWide(regs) {
				o = o.plus(regcode.OpSize)
				continue
			}

		case regcode.Equal:
			if equatable(a, b) || m.areInside(*a, *b) {
				o = o.setBits(regs, bit(same(a, b))^uint64(o.Size))
				continue
			}
		case regcode.Less:
			if o.comparable(a, b) {
				o = o.setBits(regs, bit(a.Bits < b.Bits)^uint64(o.Size))
				continue
			}
		case regcode.LessSigned:
			if plain(a, b) {
				o = o.setBits(regs, bit(a.Bits^o.X < b.Bits^o.X)^uint64(o.Size))
				continue
			}
		case regcode.Clear:
			if picksDefined(a, b) {
				o = o.setBits(regs, bit(a.Bits&b.Bits == 0)^uint64(o.Size))
				continue
			}
		case regcode.Select:
			if a.Tag == 0 {
				o = o.choose(regs, a.Bits)
				continue
			}
		case regcode.SelectEqual:
			if plain(a, b) {
				o = o.choose(regs, bit(a.Bits == b.Bits))
				continue
			}
		case regcode.SelectLess:
			if plain(a, b) {
				o = o.choose(regs, bit(a.Bits^o.X < b.Bits^o.X))
				continue
			}
		case regcode.SelectClear:
			if picksDefined(a, b) {
				o = o.choose(regs, bit(a.Bits&b.Bits == 0))
				continue
			}

		case regcode.Offset:
			if a.Tag&memlayout.NotAddress == 0 {
				o = o.set(regs, Value{Bits: (a.Bits + uint64(o.T)) & o.X, Tag: a.Tag})
				continue
			}
		case regcode.Index:
			if a.Tag&memlayout.NotAddress|b.Tag == 0 {
				o = o.set(regs, Value{Bits: o.address(a, b) & o.X, Tag: a.Tag})
				continue
			}
		case regcode.Alloca:
			if p, err := m.alloca(o.X, 1<<o.Size); err == nil {
				o = o.set(regs, p)
				continue
			}
		case regcode.Load:
			if v, ok := m.Memory.TryLoad(a.Tag, a.Bits+uint64(o.T), uint64(o.Size)); ok {
				o = o.set(regs, v)
				continue
			}
		case regcode.LoadIndex:
			if b.Tag != 0 {
				break
			}
			if v, ok := m.Memory.TryLoad(a.Tag, o.address(a, b), uint64(o.Size)); ok {
				o = o.set(regs, v)
				continue
			}
		case regcode.Store:
			if m.Memory.TryStore(a.Tag, a.Bits+uint64(o.T), uint64(o.Size), *o.Dst.In(regs)) {
				o = o.plus(regcode.OpSize)
				continue
			}
		case regcode.StoreIndex:
			if b.Tag == 0 && m.Memory.TryStore(a.Tag, o.address(a, b), uint64(o.Size), *o.Dst.In(regs)) {
				o = o.plus(regcode.OpSize)
				continue
			}

		case regcode.Add64:
			if r := double(a) + double(b); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case regcode.Sub64:
			if r := double(a) - double(b); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case regcode.Mul64:
			if r := float64(double(a) * double(b)); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case regcode.Div64:
			if r := double(a) / double(b); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) && o.admits(double(a), double(b)) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case regcode.IntToDouble:
			if a.Tag|m.FloatGate == 0 && a.Bits&o.X == 0 {
				o = o.setBits(regs, math.Float64bits(float64(o.signed(a.Bits))))
				continue
			}
		case regcode.IntToSingle:
			if a.Tag|m.FloatGate == 0 && a.Bits&o.X == 0 {
				o = o.setBits(regs, uint64(math.Float32bits(float32(o.signed(a.Bits)))))
				continue
			}
		case regcode.SingleToDouble:
			if r := float64(single(a)); m.isRoutine(o, a, b, r) && !o.mayFlush32(a, a, 0) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case regcode.DoubleToSingle:
			if r := float32(double(a)); m.isRoutine(o, a, b, float64(r)) && !o.mayFlushNarrowed(a, r) {
				o = o.setBits(regs, uint64(math.Float32bits(r)))
				continue
			}
		case regcode.Add32, regcode.Sub32, regcode.Mul32, regcode.Div32:
			if r := o.singleResult(a, b); m.isRoutine(o, a, b, float64(r)) && !o.mayFlush32(a, b, r) &&
				(o.Code != regcode.Div32 || o.admits(float64(single(a)), float64(single(b)))) {
				o = o.setBits(regs, uint64(math.Float32bits(r)))
				continue
			}
		case regcode.Compare64:
			if x, y := double(a), double(b); a.Tag|b.Tag|m.FloatGate == 0 && o.admits(x, y) && !o.mayFlush64(a, b, 0) {
				o = o.setBits(regs, regcode.CompareFloats(o.Size, x, y))
				continue
			}
		case regcode.Compare32:
			if x, y := float64(single(a)), float64(single(b)); a.Tag|b.Tag|m.FloatGate == 0 && o.admits(x, y) && !o.mayFlush32(a, b, 0) {
				o = o.setBits(regs, regcode.CompareFloats(o.Size, x, y))
				continue
			}
		case regcode.DoubleToInt:
			if x := double(a); a.Tag == 0 && o.holds(x) {
				o = o.setBits(regs, uint64(int64(x))&o.X)
				continue
			}
		case regcode.SingleToInt:
			if x := float64(single(a)); a.Tag == 0 && o.holds(x) {
				o = o.setBits(regs, uint64(int64(x))&o.X)
				continue
			}

		case regcode.MoveAndJump:
			o = o.set(regs, *a)
			fallthrough
		case regcode.Jump:
			if m.Fuel >= 0 {
				m.Fuel -= int64(o.X)
				o = o.plus(o.T)
				continue
			}
		case regcode.Branch:
			if a.Tag == 0 && m.Fuel >= 0 {
				o = m.branch(o, a.Bits != 0)
				continue
			}
		case regcode.BranchClear:
			if picksDefined(a, b) && m.Fuel >= 0 {
				o = m.branch(o, a.Bits&b.Bits == 0)
				continue
			}
		case regcode.CountEqual:
			if !o.counts(a, b) {
				break
			}
			o = o.setBits(regs, (a.Bits+b.Bits)&o.X)
			fallthrough
		case regcode.BranchEqual:
			a, b := o.A.In(regs), o.B.In(regs) // again, since o may have moved on
			if equatable(a, b) && m.Fuel >= 0 {
				o = m.branch(o, same(a, b))
				continue
			}
			if m.Fuel >= 0 && m.areInside(*a, *b) {
				o = m.branch(o, false)
				continue
			}
		case regcode.CountLess:
			if !o.counts(a, b) {
				break
			}
			o = o.setBits(regs, (a.Bits+b.Bits)&o.X)
			fallthrough
		case regcode.BranchLess:
			a, b := o.A.In(regs), o.B.In(regs) // again, since o may have moved on
			if o.comparable(a, b) && m.Fuel >= 0 {
				o = m.branch(o, a.Bits < b.Bits)
				continue
			}
		case regcode.CountLessSigned:
			if !o.counts(a, b) {
				break
			}
			o = o.setBits(regs, (a.Bits+b.Bits)&o.X)
			fallthrough
		case regcode.BranchLessSigned:
			a, b := o.A.In(regs), o.B.In(regs) // again, since o may have moved on
			if plain(a, b) && m.Fuel >= 0 {
				o = m.branch(o, a.Bits^o.X < b.Bits^o.X)
				continue
			}
		case regcode.Switch:
			if a.Tag == 0 {
				fn := m.Top().Fn
				o = (*op)(&fn.Code[fn.Switches[o.T].Target(a.Bits)])
				continue
			}
		case regcode.Call:
			if next, calleeRegs := m.tryCall(o, *a); next != nil {
				o, regs = next, calleeRegs
				continue
			}
			if m.tryQuick(o, regs) {
				o = o.plus(regcode.OpSize)
				continue
			}
		case regcode.Shortcut:
			if m.tryShortcut(o, regs) {
				o = o.plus(regcode.OpSize)
				continue
			}
		case regcode.Return:
			if next, callerRegs := m.tryReturn(o, regs); next != nil {
				o, regs = next, callerRegs
				continue
			}
		}
		if (a.Tag|b.Tag)&kindMask == memlayout.UndefinedKind && o.tryUndefined(regs) {
			o = o.plus(regcode.OpSize)
			continue
		}
		stopAt(m.Top(), o)
		return false
	}
	stopAt(m.Top(), o)
	return true
}

func plain(a, b *Value) bool { return a.Tag|b.Tag == 0 }
func same(a, b *Value) bool  { return a.Bits^b.Bits|uint64(a.Tag^b.Tag) == 0 }

// set writes o's result and returns the next op.
func (o *op) set(regs unsafe.Pointer, v Value) *op {
	*o.Dst.In(regs) = v
	return o.plus(regcode.OpSize)
}

func (o *op) setBits(regs unsafe.Pointer, bits uint64) *op { return o.set(regs, Value{Bits: bits}) }

// choose copies register t if the condition is 1 and f if it is 0, with no branch to mispredict.
func (o *op) choose(regs unsafe.Pointer, condition uint64) *op {
	return o.set(regs, *regcode.Register(o.F ^ (o.T^o.F)&-int32(condition)).In(regs))
}

func (o *op) address(base, index *Value) uint64 {
	return base.Bits + uint64(o.signed(index.Bits)*int64(o.F)+int64(o.T))
}

func (m *core) branch(o *op, taken bool) *op {
	if taken {
		m.Fuel -= int64(o.Dst & 0xffff)
		return o.plus(o.T)
	}
	m.Fuel -= int64(o.Dst >> 16)
	return o.plus(o.F)
}

// resume returns the op that a frame is at, and its registers.
func resume(f *Frame) (*op, unsafe.Pointer) {
	return (*op)(&f.Fn.Code[f.PC]), unsafe.Pointer(f.First)
}

func stopAt(f *Frame, o *op) {
	f.PC = int32((uintptr(unsafe.Pointer(o)) - uintptr(unsafe.Pointer(unsafe.SliceData(f.Fn.Code)))) / uintptr(regcode.OpSize))
}
