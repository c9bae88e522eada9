package engine

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A module may gain globals between calls, and the machine meets them as it meets any other.
// This file has the two changes that it must be told of.

// Define takes in the definition of a global that was only declared. The stack must be empty.
// A rollback takes a variable's contents away again, and Define may then be repeated.
func (m *Machine) Define(g *ir.Global) error {
	s := m.symbols.Get(g)
	if s == nil {
		return nil
	}
	if s.model != nil {
		m.takeCode() // call sites remember the model
	}
	s.definition, s.model = m.definitionOf(g), nil
	if g.Kind != ir.Variable || s.object == nil || s.definition == nil {
		return nil
	}
	// Pointers to the object exist, so it is filled and not replaced.
	m.Memory.SetAccess(s.object, memory.Open)
	err := m.initialize(s, s.object)
	access, _ := m.firstAccess(s)
	if err != nil {
		access = memory.Shared
	}
	m.Memory.SetAccess(s.object, access)
	return m.explain(err, s.object.Pointer())
}

// Place makes a new global stand for an object that exists already.
func (m *Machine) Place(g *ir.Global, address Value) { m.symbol(g).address = address }
