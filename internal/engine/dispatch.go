package engine

import (
	"math"
	"unsafe"
)

// dispatch runs register code until the fuel is spent, or until an op meets a case that it does
// not cover; then it reports true, and the top frame is at that op.
//
// It is one function because a call for each op would double the time. A case reads its operands
// before it writes, and writes nothing unless it completes.
//
//nolint:gocyclo,funlen // one case for each opcode
func (m *Machine) dispatch() bool {
	o, regs := m.Top().resume()
	for {
		a, b := o.a.in(regs), o.b.in(regs)
		var r uint64
		switch o.code {
		case opMove:
			*o.dst.in(regs) = *a
			o = o.plus(opSize)
			continue
		case opAdd:
			r = (a.Bits + b.Bits) & o.x
		case opAddChecked:
			if r = (a.Bits + b.Bits) & o.x; a.Bits|b.Bits|r > o.x>>1 && o.addWraps(a.Bits, b.Bits, r) {
				goto slow
			}
		case opSub:
			r = (a.Bits - b.Bits) & o.x
		case opSubChecked:
			if r = (a.Bits - b.Bits) & o.x; a.Bits|b.Bits|r > o.x>>1 && o.addWraps(r, b.Bits, a.Bits) {
				goto slow
			}
		case opMul:
			r = a.Bits * b.Bits & o.x
		case opMulChecked:
			if r = a.Bits * b.Bits; (a.Bits|b.Bits >= 1<<31 || r > o.x>>1) && o.mulWraps(a.Bits, b.Bits) {
				goto slow
			}
			r &= o.x
		case opUDiv:
			if b.Bits == 0 || o.flags != 0 && a.Bits%b.Bits != 0 {
				goto slow
			}
			r = a.Bits / b.Bits
		case opURem:
			if b.Bits == 0 {
				goto slow
			}
			r = a.Bits % b.Bits
		case opSDiv:
			x, y := o.signed(a.Bits), o.signed(b.Bits)
			if y == 0 || y == -1 || o.flags != 0 && x%y != 0 {
				goto slow
			}
			r = uint64(x/y) & o.x
		case opSRem:
			y := o.signed(b.Bits)
			if y == 0 || y == -1 {
				goto slow
			}
			r = uint64(o.signed(a.Bits)%y) & o.x
		case opShl:
			if r = a.Bits << (b.Bits & 63) & o.x; b.Bits >= uint64(o.size) || o.flags != 0 && o.shlWraps(a.Bits, b.Bits, r) {
				goto slow
			}
		case opLShr:
			if r = a.Bits >> (b.Bits & 63); b.Bits >= uint64(o.size) || o.flags != 0 && r<<(b.Bits&63) != a.Bits {
				goto slow
			}
		case opAShr:
			r = uint64(o.signed(a.Bits)>>(b.Bits&63)) & o.x
			if b.Bits >= uint64(o.size) || o.flags != 0 && r<<(b.Bits&63)&o.x != a.Bits {
				goto slow
			}
		case opAnd:
			r = a.Bits & b.Bits
		case opOr:
			if r = a.Bits | b.Bits; a.Bits&b.Bits&o.x != 0 {
				goto slow
			}
		case opXor:
			r = a.Bits ^ b.Bits
		case opTrunc:
			if r = a.Bits & o.x; o.flags != 0 && a.Bits > o.x>>(o.flags&noSignedWrap) {
				goto slow
			}
		case opZExt:
			if r = a.Bits; r > o.x {
				goto slow
			}
		case opSExt:
			r = uint64(o.signed(a.Bits)) & o.x

		case opEqual:
			if !equatable(a, b) {
				goto slow
			}
			r = bit(*a == *b) ^ uint64(o.size)
			goto plain
		case opLess:
			if !o.comparable(a, b) {
				goto slow
			}
			r = bit(a.Bits < b.Bits) ^ uint64(o.size)
			goto plain
		case opLessSigned:
			r = bit(a.Bits^o.x < b.Bits^o.x) ^ uint64(o.size)
		case opSelect:
			condition := register(o.t).in(regs)
			if condition.Tag != 0 {
				goto slow
			}
			*o.dst.in(regs) = *(o.b ^ (o.a^o.b)&-register(condition.Bits)).in(regs) // no branch to mispredict
			o = o.plus(opSize)
			continue

		case opOffset:
			if a.Tag&notAddress != 0 {
				goto slow
			}
			*o.dst.in(regs) = Value{Bits: (a.Bits + uint64(o.t)) & o.x, Tag: a.Tag}
			o = o.plus(opSize)
			continue
		case opIndex:
			if a.Tag&notAddress|b.Tag != 0 {
				goto slow
			}
			*o.dst.in(regs) = Value{Bits: o.address(a, b) & o.x, Tag: a.Tag}
			o = o.plus(opSize)
			continue
		case opLoad, opLoadIndex:
			offset := a.Bits + uint64(o.t)
			if o.code == opLoadIndex {
				if offset = o.address(a, b); b.Tag != 0 {
					goto slow
				}
			}
			v, ok := m.Memory.TryLoad(a.Tag, offset, uint64(o.size), o.x)
			if !ok {
				goto slow
			}
			*o.dst.in(regs) = v
			o = o.plus(opSize)
			continue
		case opStore, opStoreIndex:
			offset := a.Bits + uint64(o.t)
			if o.code == opStoreIndex {
				if offset = o.address(a, b); b.Tag != 0 {
					goto slow
				}
			}
			if !m.Memory.TryStore(a.Tag, offset, uint64(o.size), o.x, *o.dst.in(regs)) {
				goto slow
			}
			o = o.plus(opSize)
			continue

		case opAdd64:
			r = math.Float64bits(double(a) + double(b))
			goto checkDouble
		case opSub64:
			r = math.Float64bits(double(a) - double(b))
			goto checkDouble
		case opMul64:
			r = math.Float64bits(double(a) * double(b))
			goto checkDouble
		case opDiv64:
			r = math.Float64bits(double(a) / double(b))
			goto checkDouble
		case opIntTo64:
			r = math.Float64bits(float64(o.signed(a.Bits)))
			goto checkDouble
		case op32To64:
			r = math.Float64bits(float64(single(a)))
			goto checkDouble
		case opAdd32:
			r = uint64(math.Float32bits(single(a) + single(b)))
			goto checkSingle
		case opSub32:
			r = uint64(math.Float32bits(single(a) - single(b)))
			goto checkSingle
		case opMul32:
			r = uint64(math.Float32bits(single(a) * single(b)))
			goto checkSingle
		case opDiv32:
			r = uint64(math.Float32bits(single(a) / single(b)))
			goto checkSingle
		case op64To32:
			r = uint64(math.Float32bits(float32(double(a))))
			goto checkSingle
		case opCompare64:
			r = compareFloats(o.size, double(a), double(b))
		case opCompare32:
			r = compareFloats(o.size, float64(single(a)), float64(single(b)))
		case op64ToInt:
			if x := double(a); !(math.Abs(x) < float64(o.x>>1)) {
				goto slow
			}
			r = uint64(int64(double(a))) & o.x

		case opJump:
			m.fuel -= int64(o.x)
			o = o.plus(o.t)
			goto charged
		case opBranch:
			if a.Tag != 0 {
				goto slow
			}
			o = m.branch(o, a.Bits != 0)
			goto charged
		case opBranchEqual:
			if !equatable(a, b) {
				goto slow
			}
			o = m.branch(o, *a == *b)
			goto charged
		case opBranchLess:
			if !o.comparable(a, b) {
				goto slow
			}
			o = m.branch(o, a.Bits < b.Bits)
			goto charged
		case opBranchLessSigned:
			if a.Tag|b.Tag != 0 {
				goto slow
			}
			o = m.branch(o, a.Bits^o.x < b.Bits^o.x)
			goto charged
		case opSwitch:
			if a.Tag != 0 {
				goto slow
			}
			fn := m.Top().fn
			o = &fn.code[fn.switches[o.t].target(a.Bits)]
			continue
		case opCall:
			if !m.tryCall(o, a) {
				goto slow
			}
			o, regs = m.Top().resume()
			goto charged
		case opReturn:
			if !m.tryReturn(*a) {
				goto slow
			}
			o, regs = m.Top().resume()
			continue
		default:
			goto slow
		}

	checkTags:
		if a.Tag|b.Tag != 0 {
			goto slow
		}
	plain:
		*o.dst.in(regs) = Value{Bits: r}
		o = o.plus(opSize)
		continue
	checkSingle: // NaN bits and infinities under fast-math flags are for the general path
		if r&0x7f80_0000 == 0x7f80_0000 || m.floatGate != 0 {
			goto slow
		}
		goto checkTags
	checkDouble:
		if r>>52&0x7ff == 0x7ff || m.floatGate != 0 {
			goto slow
		}
		goto checkTags
	charged:
		if m.fuel < 0 {
			m.Top().stopAt(o)
			return false
		}
	}
slow:
	m.Top().stopAt(o)
	return true
}

func double(v *Value) float64 { return math.Float64frombits(v.Bits) }
func single(v *Value) float32 { return math.Float32frombits(uint32(v.Bits)) }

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

func (m *Machine) tryCall(o *op, target *Value) bool {
	caller := m.Top()
	site := &caller.fn.sites[o.t]
	fn := site.fn
	if !site.direct || *target != site.target || m.events+1 == m.stopAt || fn.active == len(fn.pool) || len(m.frames) >= maxDepth {
		return false
	}
	caller.stopAt(o)
	regs := fn.pool[fn.active]
	for i, slot := range site.args {
		regs[i] = caller.regs[slot]
	}
	m.events++
	m.activate(fn)
	return true
}

func (m *Machine) tryReturn(result Value) bool {
	if m.Top().Watch || len(m.frames) == m.floor+1 {
		return false
	}
	m.pop()
	caller := m.Top()
	o, regs := caller.resume()
	*o.dst.in(regs) = result
	caller.pc++
	return true
}
