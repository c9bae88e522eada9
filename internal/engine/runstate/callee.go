package runstate

import (
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// AddCallee lets call sites with fn's signature call it through a pointer with that tag.
func (s *State) AddCallee(fn *Function, address memory.Tag, signature Signature) {
	slot := int(address >> memlayout.SlotShift)
	if slot >= len(s.Callees) {
		s.Callees = append(s.Callees, make([]*Function, slot+1-len(s.Callees))...)
	}
	fn.Address, fn.Signature, s.Callees[slot] = address, signature, fn
}

// Callee returns the function that a site may call without the general path, or nil.
func (s *State) Callee(link *Link, target Value) *Function {
	if link.Direct && target == link.Target {
		return link.Fn
	}
	if slot := uint64(target.Tag >> memlayout.SlotShift); slot < uint64(len(s.Callees)) {
		if fn := s.Callees[slot]; fn != nil && target == (Value{Tag: fn.Address}) && fn.Signature == link.Signature {
			return fn
		}
	}
	return nil
}
