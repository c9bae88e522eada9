package libstdcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
)

// A node is the base of an element of a tree or list, or null.
type node struct {
	c  *engine.Call
	at engine.Value
}

// A link is the index of a pointer within a node.
type link uint64

func nodeArg(c *engine.Call, i int) node { return node{c, cxxabi.Exact(c, c.Arg(i))} }

func (n node) exists() bool { return !n.at.IsNull() }

func (n node) get(l link) node {
	return node{n.c, cxxabi.Exact(n.c, n.c.LoadPointer(n.field(l)))}
}

func (n node) set(l link, to node) { n.c.StorePointer(n.field(l), to.at) }

func (n node) field(l link) engine.Value { return n.at.Add(uint64(l) * n.c.PointerSize()) }

// A walk counts the steps along links, which a corrupt structure could make endless.
type walk int

func (w *walk) step(c *engine.Call) {
	const longest = 1 << 24
	if *w++; *w > longest {
		c.Refuse(engine.StepLimit, "@%s follows more than %d links", c.Func.Name, longest)
	}
}
