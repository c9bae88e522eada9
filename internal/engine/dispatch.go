package engine

import (
	"math"
	"unsafe"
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
	o, regs := m.Top().resume()
	for done := false; !done; done = len(extent) == 1 {
		a, b := o.a.in(regs), o.b.in(regs)
		switch o.code {
		case opSlow:
		case opMove:
			o = o.set(regs, *a)
			continue
		case opAdd:
			if plain(a, b) {
				o = o.setBits(regs, (a.Bits+b.Bits)&o.x)
				continue
			}
		case opAddChecked:
			if r := (a.Bits + b.Bits) & o.x; plain(a, b) && !o.addWraps(a.Bits, b.Bits, r) {
				o = o.setBits(regs, r)
				continue
			}
		case opSub:
			if a.Tag == b.Tag && a.Tag&notAddress == 0 {
				o = o.setBits(regs, (a.Bits-b.Bits)&o.x)
				continue
			}
		case opSubChecked:
			if r := (a.Bits - b.Bits) & o.x; plain(a, b) && !o.addWraps(r, b.Bits, a.Bits) {
				o = o.setBits(regs, r)
				continue
			}
		case opMul:
			if plain(a, b) {
				o = o.setBits(regs, a.Bits*b.Bits&o.x)
				continue
			}
		case opMulChecked:
			if r, ok := o.checkedProduct(*a, *b); ok {
				o = o.setBits(regs, r)
				continue
			}
		case opScale:
			if s := (*scaling)(unsafe.Pointer(b)); a.Tag == 0 && (a.Bits-s.low)&o.x <= s.span {
				o = o.setBits(regs, (a.Bits*s.factor+s.offset)&o.x)
				continue
			}
		case opUDiv:
			if plain(a, b) && b.Bits != 0 && (o.flags == 0 || a.Bits%b.Bits == 0) {
				o = o.setBits(regs, a.Bits/b.Bits)
				continue
			}
		case opURem:
			if plain(a, b) && b.Bits != 0 {
				o = o.setBits(regs, a.Bits%b.Bits)
				continue
			}
		case opSDiv:
			if x, y := o.signed(a.Bits), o.signed(b.Bits); plain(a, b) && y != 0 && y != -1 && (o.flags == 0 || x%y == 0) {
				o = o.setBits(regs, uint64(x/y)&o.x)
				continue
			}
		case opSRem:
			if y := o.signed(b.Bits); plain(a, b) && y != 0 && y != -1 {
				o = o.setBits(regs, uint64(o.signed(a.Bits)%y)&o.x)
				continue
			}
		case opShl:
			if r := a.Bits << (b.Bits & 63) & o.x; plain(a, b) && b.Bits < uint64(o.size) && (o.flags == 0 || !o.shlWraps(a.Bits, b.Bits, r)) {
				o = o.setBits(regs, r)
				continue
			}
		case opLShr:
			if r := a.Bits >> (b.Bits & 63); plain(a, b) && b.Bits < uint64(o.size) && (o.flags == 0 || r<<(b.Bits&63) == a.Bits) {
				o = o.setBits(regs, r)
				continue
			}
		case opAShr:
			r := uint64(o.signed(a.Bits)>>(b.Bits&63)) & o.x
			if plain(a, b) && b.Bits < uint64(o.size) && (o.flags == 0 || r<<(b.Bits&63)&o.x == a.Bits) {
				o = o.setBits(regs, r)
				continue
			}
		case opAnd:
			if plain(a, b) {
				o = o.setBits(regs, a.Bits&b.Bits)
				continue
			}
		case opOr:
			if plain(a, b) && a.Bits&b.Bits&o.x == 0 {
				o = o.setBits(regs, a.Bits|b.Bits)
				continue
			}
		case opXor:
			if plain(a, b) {
				o = o.setBits(regs, a.Bits^b.Bits)
				continue
			}
		case opTrunc:
			if a.Tag == 0 && o.truncates(a.Bits) {
				o = o.setBits(regs, a.Bits&o.x)
				continue
			}
		case opZExt:
			if a.Tag == 0 && a.Bits <= o.x {
				o = o.setBits(regs, a.Bits)
				continue
			}
		case opSExt:
			if a.Tag == 0 {
				o = o.setBits(regs, uint64(o.signed(a.Bits))&o.x)
				continue
			}
		case opAddWide, opMulWide:
			if o.tryWide(regs) {
				o = o.plus(opSize)
				continue
			}

		case opEqual:
			if equatable(a, b) || m.areInside(*a, *b) {
				o = o.setBits(regs, bit(same(a, b))^uint64(o.size))
				continue
			}
		case opLess:
			if o.comparable(a, b) {
				o = o.setBits(regs, bit(a.Bits < b.Bits)^uint64(o.size))
				continue
			}
		case opLessSigned:
			if plain(a, b) {
				o = o.setBits(regs, bit(a.Bits^o.x < b.Bits^o.x)^uint64(o.size))
				continue
			}
		case opClear:
			if plain(a, b) {
				o = o.setBits(regs, bit(a.Bits&b.Bits == 0)^uint64(o.size))
				continue
			}
		case opSelect:
			if a.Tag == 0 {
				o = o.choose(regs, a.Bits)
				continue
			}
		case opSelectEqual:
			if plain(a, b) {
				o = o.choose(regs, bit(a.Bits == b.Bits))
				continue
			}
		case opSelectLess:
			if plain(a, b) {
				o = o.choose(regs, bit(a.Bits^o.x < b.Bits^o.x))
				continue
			}
		case opSelectClear:
			if plain(a, b) {
				o = o.choose(regs, bit(a.Bits&b.Bits == 0))
				continue
			}

		case opOffset:
			if a.Tag&notAddress == 0 {
				o = o.set(regs, Value{Bits: (a.Bits + uint64(o.t)) & o.x, Tag: a.Tag})
				continue
			}
		case opIndex:
			if a.Tag&notAddress|b.Tag == 0 {
				o = o.set(regs, Value{Bits: o.address(a, b) & o.x, Tag: a.Tag})
				continue
			}
		case opAlloca:
			if p, err := m.alloca(o.x, 1<<o.size); err == nil {
				o = o.set(regs, p)
				continue
			}
		case opLoad:
			if v, ok := m.Memory.TryLoad(a.Tag, a.Bits+uint64(o.t), uint64(o.size)); ok {
				o = o.set(regs, v)
				continue
			}
		case opLoadIndex:
			if b.Tag != 0 {
				break
			}
			if v, ok := m.Memory.TryLoad(a.Tag, o.address(a, b), uint64(o.size)); ok {
				o = o.set(regs, v)
				continue
			}
		case opStore:
			if m.Memory.TryStore(a.Tag, a.Bits+uint64(o.t), uint64(o.size), *o.dst.in(regs)) {
				o = o.plus(opSize)
				continue
			}
		case opStoreIndex:
			if b.Tag == 0 && m.Memory.TryStore(a.Tag, o.address(a, b), uint64(o.size), *o.dst.in(regs)) {
				o = o.plus(opSize)
				continue
			}

		case opAdd64:
			if r := double(a) + double(b); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case opSub64:
			if r := double(a) - double(b); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case opMul64:
			if r := float64(double(a) * double(b)); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case opDiv64:
			if r := double(a) / double(b); m.isRoutine(o, a, b, r) && !o.mayFlush64(a, b, r) && o.admits(double(a), double(b)) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case opIntTo64:
			if a.Tag|m.floatGate == 0 && a.Bits&o.x == 0 {
				o = o.setBits(regs, math.Float64bits(float64(o.signed(a.Bits))))
				continue
			}
		case opIntTo32:
			if a.Tag|m.floatGate == 0 && a.Bits&o.x == 0 {
				o = o.setBits(regs, uint64(math.Float32bits(float32(o.signed(a.Bits)))))
				continue
			}
		case op32To64:
			if r := float64(single(a)); m.isRoutine(o, a, b, r) && !o.mayFlush32(a, a, 0) {
				o = o.setBits(regs, math.Float64bits(r))
				continue
			}
		case op64To32:
			if r := float32(double(a)); m.isRoutine(o, a, b, float64(r)) && !o.mayFlushNarrowed(a, r) {
				o = o.setBits(regs, uint64(math.Float32bits(r)))
				continue
			}
		case opAdd32, opSub32, opMul32, opDiv32:
			if r := o.singleResult(a, b); m.isRoutine(o, a, b, float64(r)) && !o.mayFlush32(a, b, r) &&
				(o.code != opDiv32 || o.admits(float64(single(a)), float64(single(b)))) {
				o = o.setBits(regs, uint64(math.Float32bits(r)))
				continue
			}
		case opCompare64:
			if x, y := double(a), double(b); a.Tag|b.Tag|m.floatGate == 0 && o.admits(x, y) && !o.mayFlush64(a, b, 0) {
				o = o.setBits(regs, compareFloats(o.size, x, y))
				continue
			}
		case opCompare32:
			if x, y := float64(single(a)), float64(single(b)); a.Tag|b.Tag|m.floatGate == 0 && o.admits(x, y) && !o.mayFlush32(a, b, 0) {
				o = o.setBits(regs, compareFloats(o.size, x, y))
				continue
			}
		case op64ToInt:
			if x := double(a); a.Tag == 0 && o.holds(x) {
				o = o.setBits(regs, uint64(int64(x))&o.x)
				continue
			}
		case op32ToInt:
			if x := float64(single(a)); a.Tag == 0 && o.holds(x) {
				o = o.setBits(regs, uint64(int64(x))&o.x)
				continue
			}

		case opMoveAndJump:
			o = o.set(regs, *a)
			fallthrough
		case opJump:
			if m.fuel >= 0 {
				m.fuel -= int64(o.x)
				o = o.plus(o.t)
				continue
			}
		case opBranch:
			if a.Tag == 0 && m.fuel >= 0 {
				o = m.branch(o, a.Bits != 0)
				continue
			}
		case opBranchClear:
			if plain(a, b) && m.fuel >= 0 {
				o = m.branch(o, a.Bits&b.Bits == 0)
				continue
			}
		case opCountEqual:
			if !o.counts(a, b) {
				break
			}
			o = o.setBits(regs, a.Bits+b.Bits)
			fallthrough
		case opBranchEqual:
			a, b := o.a.in(regs), o.b.in(regs) // again, since o may have moved on
			if equatable(a, b) && m.fuel >= 0 {
				o = m.branch(o, same(a, b))
				continue
			}
			if m.fuel >= 0 && m.areInside(*a, *b) {
				o = m.branch(o, false)
				continue
			}
		case opCountLess:
			if !o.counts(a, b) {
				break
			}
			o = o.setBits(regs, a.Bits+b.Bits)
			fallthrough
		case opBranchLess:
			a, b := o.a.in(regs), o.b.in(regs) // again, since o may have moved on
			if o.comparable(a, b) && m.fuel >= 0 {
				o = m.branch(o, a.Bits < b.Bits)
				continue
			}
		case opCountLessSigned:
			if !o.counts(a, b) {
				break
			}
			o = o.setBits(regs, a.Bits+b.Bits)
			fallthrough
		case opBranchLessSigned:
			a, b := o.a.in(regs), o.b.in(regs) // again, since o may have moved on
			if plain(a, b) && m.fuel >= 0 {
				o = m.branch(o, a.Bits^o.x < b.Bits^o.x)
				continue
			}
		case opSwitch:
			if a.Tag == 0 {
				fn := m.Top().fn
				o = &fn.code[fn.switches[o.t].target(a.Bits)]
				continue
			}
		case opCall:
			if next, calleeRegs := m.tryCall(o, *a); next != nil {
				o, regs = next, calleeRegs
				continue
			}
		case opShortcut:
			if m.tryShortcut(o, regs) {
				o = o.plus(opSize)
				continue
			}
		case opCopy:
			if m.tryCopy(o, *a, *b, *o.dst.in(regs)) {
				o = o.plus(opSize)
				continue
			}
		case opReturn:
			if next, callerRegs := m.tryReturn(*a); next != nil {
				o, regs = next, callerRegs
				continue
			}
		}
		m.Top().stopAt(o)
		return false
	}
	m.Top().stopAt(o)
	return true
}

func plain(a, b *Value) bool { return a.Tag|b.Tag == 0 }
func same(a, b *Value) bool  { return a.Bits^b.Bits|uint64(a.Tag^b.Tag) == 0 }

// set writes o's result and returns the next op.
func (o *op) set(regs unsafe.Pointer, v Value) *op {
	*o.dst.in(regs) = v
	return o.plus(opSize)
}

func (o *op) setBits(regs unsafe.Pointer, bits uint64) *op { return o.set(regs, Value{Bits: bits}) }

// choose copies register t if the condition is 1 and f if it is 0, with no branch to mispredict.
func (o *op) choose(regs unsafe.Pointer, condition uint64) *op {
	return o.set(regs, *register(o.f ^ (o.t^o.f)&-int32(condition)).in(regs))
}

func (o *op) address(base, index *Value) uint64 {
	return base.Bits + uint64(o.signed(index.Bits)*int64(o.f)+int64(o.t))
}

func (m *Machine) branch(o *op, taken bool) *op {
	if taken {
		m.fuel -= int64(o.dst & 0xffff)
		return o.plus(o.t)
	}
	m.fuel -= int64(o.dst >> 16)
	return o.plus(o.f)
}

func (f *Frame) resume() (*op, unsafe.Pointer) {
	return &f.fn.code[f.pc], unsafe.Pointer(unsafe.SliceData(f.regs))
}

func (f *Frame) stopAt(o *op) {
	f.pc = int32((uintptr(unsafe.Pointer(o)) - uintptr(unsafe.Pointer(unsafe.SliceData(f.fn.code)))) / uintptr(opSize))
}

// tryCall enters the function that the site called last time, and returns its first op and its registers.
func (m *Machine) tryCall(o *op, target Value) (*op, unsafe.Pointer) {
	caller := m.Top()
	site := &caller.fn.sites[o.t]
	fn := site.fn
	if !site.direct || target != site.target || m.events+1 == m.stopAt || m.fuel < 0 ||
		fn.active == len(fn.pool) || len(m.frames) >= min(cap(m.frames), m.maxDepth) {
		return nil, nil
	}
	caller.stopAt(o)
	from, to := unsafe.Pointer(unsafe.SliceData(caller.regs)), unsafe.Pointer(unsafe.SliceData(fn.pool[fn.active]))
	for i, slot := range site.args {
		*registerAt(int32(i)).in(to) = *registerAt(slot).in(from)
	}
	m.events++
	m.activate(fn)
	return unsafe.SliceData(fn.code), to
}

// tryShortcut computes an intrinsic without calling its model.
func (m *Machine) tryShortcut(o *op, regs unsafe.Pointer) bool {
	site := &m.Top().fn.sites[o.t]
	var args [3]uint64
	tags := m.floatGate
	for i, slot := range site.args {
		arg := registerAt(slot).in(regs)
		args[i], tags = arg.Bits, tags|arg.Tag
	}
	first, second, ok := site.shortcut(args[0], args[1], args[2])
	if !ok || tags != 0 || m.events+1 == m.stopAt {
		return false
	}
	m.events++
	if o.setBits(regs, first); o.size > 1 {
		*(o.dst + registerAt(1)).in(regs) = Value{Bits: second}
	}
	return true
}

// tryCopy does llvm.memcpy between two objects without calling its model, once the site has done so.
// Unoptimized C++ copies every iterator and small struct with it.
func (m *Machine) tryCopy(o *op, dst, src, n Value) bool {
	if m.Top().fn.sites[o.t].symbol == nil || n.Tag != 0 || dst.Tag == src.Tag || m.events+1 == m.stopAt ||
		m.Memory.Copy(dst, src, n.Bits) != nil {
		return false
	}
	if m.events++; m.floor == 0 {
		m.rootCall = m.events
	}
	m.fuel -= int64(n.Bits / bytesPerStep)
	m.exert(copyEffort + m.Memory.TakeEffort())
	return true
}

// tryReturn hands a result of at most one word to the caller, and returns its next op and its registers.
func (m *Machine) tryReturn(result Value) (*op, unsafe.Pointer) {
	if m.Top().Watch || len(m.frames) == m.floor+1 {
		return nil, nil
	}
	m.pop()
	call, regs := m.Top().resume()
	return call.set(regs, result), regs
}
