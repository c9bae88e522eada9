package engine

import (
	"errors"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
)

// compiled returns the register code of a symbol that has a definition.
func (m *storage) compiled(s *symbol) (*runstate.Function, error) {
	if s.fn != nil {
		return s.fn, nil
	}
	g := s.definition
	if g.Kind != ir.Function || g.Attrs.Naked || g.Unusual {
		return nil, Refuse(Unsupported, "@%s is instrumented, naked or otherwise not an ordinary function", g.Name)
	}
	body, err := g.Body()
	if err != nil {
		return nil, err
	}
	fn := new(runstate.Function)
	switch err := fn.Compile(g, body, m.compilerConfig()); {
	case errors.Is(err, regcode.ErrValueTooLarge):
		return nil, Refuse(Unsupported, "@%s has values of more than %d words", g.Name, shape.MaxWords)
	case errors.Is(err, regcode.ErrFrameTooLarge):
		return nil, Refuse(MemoryLimit, "the values of @%s outgrow the memory budget", g.Name)
	case err != nil:
		return nil, err
	}
	if err := fn.Verify(); err != nil { // the dispatch loop trusts its operands as machine code does
		return nil, Refuse(InternalError, "the register code of @%s: %v", g.Name, err)
	}
	s.fn, fn.Links = fn, make([]runstate.Link, len(fn.Sites))
	return s.fn, nil
}

func (m *storage) compilerConfig() regcode.Config {
	// A function's registers exist several times over: as a template, in its frame and in checkpoints.
	const shareOfBudget, alwaysAllowed = 8, 4 << 20
	return regcode.Config{
		Layout: m.Layout, Target: m.Target, Shapes: m.Table, Constant: m.Constant,
		MaxFrameBytes:    max(m.Config.MaxMemory/shareOfBudget, alwaysAllowed),
		SlowAlways:       m.observer != nil,
		AllocasInMemory:  m.allocasInMemory,
		SlowVolatile:     !m.Config.Process,
		SlowAtomicStores: m.Config.Outside != nil,
		SlowRelaxed:      m.Config.KeepRelaxed,
	}
}

// Forget frees the code of a function that is unlikely to run again.
//
// It keeps the code of one that is running or that a call site leads to. Machine code stores
// pointers to those in frames without telling Go's collector, which is safe only while their
// symbols hold them too.
func (m *storage) Forget(g *ir.Global) {
	if s := m.symbol(g); s.fn != nil && !s.fn.IsLinked && s.fn.Active == 0 {
		s.fn = nil
	}
	g.Unload()
}
