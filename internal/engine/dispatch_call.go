package engine

import (
	"unsafe"

	"github.com/globalopt/globalopt/internal/engine/regcode"
)

// tryCall enters a function that the site is linked to, and returns its first op and its registers.
func (m *core) tryCall(o *op, target Value) (*op, unsafe.Pointer) {
	caller := m.Top()
	fn := m.Callee(&caller.Fn.Links[o.T], target)
	if fn == nil || m.Events+1 == m.StopAt || m.Fuel < 0 || fn.Active == len(fn.Pool) || len(m.Calls) == cap(m.Calls) {
		return nil, nil
	}
	stopAt(caller, o)
	from, to := unsafe.Pointer(caller.First), unsafe.Pointer(fn.Pool[fn.Active])
	for i, slot := range caller.Fn.Sites[o.T].Args {
		copyHalves(regcode.RegisterAt(int32(i)).In(to), regcode.RegisterAt(slot).In(from))
	}
	m.Events++
	m.Activate(fn)
	return (*op)(unsafe.SliceData(fn.Code)), to
}

// tryReturn hands the result to the caller, and returns its next op and its registers.
func (m *core) tryReturn(o *op, regs unsafe.Pointer) (*op, unsafe.Pointer) {
	if m.Top().Watch || len(m.Calls) == m.Floor+1 {
		return nil, nil
	}
	m.Pop()
	call, callerRegs := resume(m.Top())
	for i := range int32(min(o.Size, call.Size)) {
		copyHalves((call.Dst + regcode.RegisterAt(i)).In(callerRegs), (o.A + regcode.RegisterAt(i)).In(regs))
	}
	return call.plus(regcode.OpSize), callerRegs
}

// copyHalves is an assignment. That would be one wide load, which stalls on the two stores that made the value.
func copyHalves(dst, src *Value) { dst.Bits, dst.Tag = src.Bits, src.Tag }

// tryQuick does a call to a library function by its [Model.Quick], or the start of an object's lifetime.
func (m *core) tryQuick(o *op, regs unsafe.Pointer) bool {
	fn := m.Top().Fn
	site, link := &fn.Sites[o.T], &fn.Links[o.T]
	if site.Builtin == regcode.LifetimeStart && len(site.Args) > 0 {
		m.startLifetime(*regcode.RegisterAt(site.Args[len(site.Args)-1]).In(regs))
		return true
	}
	if link.Quick == nil || *o.A.In(regs) != link.Target || m.Events+1 == m.StopAt || m.Fuel < 0 {
		return false
	}
	arg := func(i int) Value {
		if i >= len(site.Args) {
			return Value{}
		}
		return *regcode.RegisterAt(site.Args[i]).In(regs)
	}
	result, ok := link.Quick.Do(arg(0), arg(1), arg(2), arg(3))
	if !ok {
		return false
	}
	if m.Events++; m.Floor == 0 {
		m.RootCall = m.Events
	}
	m.Exert(quickEffort + m.Memory.TakeEffort())
	if o.Size != 0 {
		o.set(regs, Value{Bits: result.Bits & o.X, Tag: result.Tag})
	}
	return true
}

// tryShortcut computes an intrinsic without calling its model.
func (m *core) tryShortcut(o *op, regs unsafe.Pointer) bool {
	site := &m.Top().Fn.Sites[o.T]
	var args [3]uint64
	tags := m.FloatGate
	for i, slot := range site.Args {
		arg := regcode.RegisterAt(slot).In(regs)
		args[i], tags = arg.Bits, tags|arg.Tag
	}
	first, second, ok := site.Shortcut(args[0], args[1], args[2])
	if !ok || tags != 0 || m.Events+1 == m.StopAt {
		return false
	}
	m.Events++
	if o.setBits(regs, first); o.Size > 1 {
		*(o.Dst + regcode.RegisterAt(1)).In(regs) = Value{Bits: second}
	}
	return true
}
