package engine

import (
	"errors"
	"fmt"

	"github.com/globalopt/globalopt/memory"
)

// unknown refuses an operand that is an address or a run-time value.
func unknown(v Value) *Refusal {
	if v.Kind() == memory.Runtime {
		return &Refusal{Reason: RuntimeValue, Detail: "an operand is known only at run time", Value: v}
	}
	return &Refusal{Reason: NeedsAddress, Detail: "the result depends on an address", Value: v}
}

// explain turns an error of an access through p into a refusal. Other errors pass.
func (m *storage) explain(err error, p Value) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, memory.ErrLimit):
		return Refuse(MemoryLimit, "the memory budget is spent")
	case errors.Is(err, memory.ErrNotPointer):
		return m.refuseAddress(p)
	case errors.Is(err, memory.ErrShared):
		return m.refuseShared(p)
	case errors.Is(err, memory.ErrNotPlain):
		return &Refusal{Reason: RuntimeValue, Detail: m.describe(p) + " holds an address or a run-time value", Object: p.Tag}
	case errors.Is(err, memory.ErrOutOfBounds):
		if g := m.GlobalAt(p); g != nil && !g.Defined { // its declared size may be only a placeholder
			return m.refuseShared(p)
		}
		return Refuse(UndefinedBehavior, "%v: offset %d of %s", err, SignExtend(p.Bits, m.Layout.PointerBits(0)), m.describe(p))
	case errors.Is(err, memory.ErrDead), errors.Is(err, memory.ErrReadOnly), errors.Is(err, memory.ErrUninitialized):
		return Refuse(UndefinedBehavior, "%v: %s", err, m.describe(p))
	}
	return err
}

func (m *storage) refuseAddress(p Value) error {
	address, err := m.plain(p)
	switch {
	case err != nil:
		return err
	case address == 0 && (len(m.Calls) == 0 || !m.Top().Func().Attrs.NullIsValid):
		return Refuse(UndefinedBehavior, "null pointer dereference")
	case m.Config.Process:
		return Refuse(UndefinedBehavior, "access at %#x, where no object is", address)
	}
	return Refuse(NeedsAddress, "access at the fixed address %#x", address)
}

func (m *storage) refuseShared(p Value) error {
	r := &Refusal{Reason: SharedState, Detail: m.describe(p), Object: p.Tag}
	if g := m.GlobalAt(p); g != nil {
		if access, reason := m.firstAccess(m.symbol(g)); access == memory.Shared || access == memory.Fixed {
			r.Reason = reason
		}
		if o := m.Memory.Object(p.Tag); o.IsForgotten() && o.Access() == memory.Open {
			r.Reason, r.Detail = Order, "another file's constructor may change "+r.Detail+" first"
		}
	}
	return r
}

// describe names the object that p points into.
func (m *storage) describe(p Value) string {
	o := m.Memory.Object(p.Tag)
	switch g := m.GlobalAt(p); {
	case g != nil:
		return "@" + g.Name
	case p.Kind() != memory.Pointer || p.Tag.Region() == memory.Static:
		return "library memory"
	case o == nil && p.Tag.Region() == memory.Heap:
		return "a freed heap block"
	case o == nil:
		return "a local of a function that has returned"
	case p.Tag.Region() == memory.Heap:
		return fmt.Sprintf("a heap block of %d bytes", o.Size())
	}
	return fmt.Sprintf("a local of %d bytes", o.Size())
}
