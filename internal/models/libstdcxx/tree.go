package libstdcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
)

// A red-black node is a colour and three links. A tree's header is a red node whose links are the
// root, the first node and the last; it is also the root's parent.
const (
	parent link = iota + 1
	left
	right
)

func (l link) opposite() link { return left + right - l }

type colour uint64

const (
	red colour = iota
	black
)

// colour is black for null.
func (n node) colour() colour {
	switch {
	case !n.exists():
		return black
	case n.c.Machine.Layout.BigEndian:
		return colour(n.c.LoadUint(n.at, 4))
	}
	return colour(n.c.LoadUint(n.at, 1)) // with -fshort-enums the rest is padding
}

func (n node) paint(to colour) { n.c.StoreUint(n.at, 4, uint64(to)) }

func treeFunction(name string) *engine.Model {
	switch name {
	case "_Rb_tree_increment":
		return treeStep(func(c *engine.Call) { c.Return(nodeArg(c, 0).neighbour(right).at) })
	case "_Rb_tree_decrement":
		return treeStep(func(c *engine.Call) {
			if n := nodeArg(c, 0); n.isHeader() {
				c.Return(n.get(right).at)
			} else {
				c.Return(n.neighbour(left).at)
			}
		})
	case "_Rb_tree_insert_and_rebalance":
		return engine.Known(engine.Uses{engine.Ignores, engine.Escapes}, func(c *engine.Call) {
			tree{nodeArg(c, 3)}.insert(nodeArg(c, 1), nodeArg(c, 2), right-link(c.Uint(0)&1))
		})
	case "_Rb_tree_rebalance_for_erase":
		return engine.Known(engine.AllEscape, func(c *engine.Call) {
			tree{nodeArg(c, 1)}.erase(nodeArg(c, 0))
			c.Return(c.Arg(0))
		})
	}
	return nil
}

// treeStep returns the model of a move to another node, by the links that follow a node's colour.
func treeStep(eval func(*engine.Call)) *engine.Model {
	model := engine.Known(engine.AllEscape, eval)
	model.Effects.Links = 4
	return model
}

func (n node) isHeader() bool { return n.colour() == red && n.get(parent).get(parent) == n }

func (n node) outermost(side link) node {
	for w := walk(0); n.get(side).exists(); w.step(n.c) {
		n = n.get(side)
	}
	return n
}

// neighbour returns the adjacent node on one side, or the header if there is none.
func (n node) neighbour(side link) node {
	if child := n.get(side); child.exists() {
		return child.outermost(side.opposite())
	}
	above := n.get(parent)
	for w := walk(0); above.get(side) == n && !above.isHeader(); w.step(n.c) {
		n, above = above, above.get(parent)
	}
	return above
}

func (n node) sideOf(child node) link {
	if n.get(left) == child {
		return left
	}
	return right
}

func (n node) attach(side link, child node) {
	n.set(side, child)
	if child.exists() {
		child.set(parent, n)
	}
}

type tree struct{ header node }

func (t tree) root() node { return t.header.get(parent) }

// replace hangs n, which may be null, where old hangs.
func (t tree) replace(old, n node) {
	if above := old.get(parent); above == t.header {
		above.attach(parent, n)
	} else {
		above.attach(above.sideOf(old), n)
	}
}

// rotate moves n down to one side; its child on the other takes its place.
func (t tree) rotate(n node, side link) {
	child := n.get(side.opposite())
	n.attach(side.opposite(), child.get(side))
	t.replace(n, child)
	child.attach(side, n)
}

func (t tree) insert(n, above node, side link) {
	n.set(left, node{})
	n.set(right, node{})
	n.paint(red)
	if above == t.header {
		above.set(left, n)
		above.set(right, n)
		side = parent
	} else if t.header.get(side) == above {
		t.header.set(side, n)
	}
	above.attach(side, n)
	for w := walk(0); n != t.root() && n.get(parent).colour() == red; w.step(n.c) {
		n = t.separateReds(n)
	}
	t.root().paint(black)
}

// separateReds mends a red node under a red parent, and returns the node to look at next.
func (t tree) separateReds(n node) node {
	above := n.get(parent)
	top := above.get(parent)
	side := top.sideOf(above)
	top.paint(red)
	if uncle := top.get(side.opposite()); uncle.colour() == red {
		above.paint(black)
		uncle.paint(black)
		return top
	}
	if above.sideOf(n) != side {
		t.rotate(above, side)
		n, above = above, n
	}
	above.paint(black)
	t.rotate(top, side.opposite())
	return n
}

// erase unlinks n. If it has two children, its successor takes its place and its colour.
func (t tree) erase(n node) {
	for _, side := range []link{left, right} {
		if t.header.get(side) == n {
			t.header.set(side, n.neighbour(side.opposite()))
		}
	}
	gone := n // the node that leaves its position
	if n.get(left).exists() && n.get(right).exists() {
		gone = n.get(right).outermost(left)
	}
	child, above, lost := gone.get(left), gone.get(parent), gone.colour()
	if !child.exists() {
		child = gone.get(right)
	}
	t.replace(gone, child)
	if gone != n {
		gone.attach(left, n.get(left))
		gone.attach(right, n.get(right))
		gone.paint(n.colour())
		t.replace(n, gone)
		if above == n {
			above = gone
		}
	}
	if lost == black {
		t.restoreBlack(child, above)
	}
}

// restoreBlack mends the paths through n, which may be null, that are one black node short.
func (t tree) restoreBlack(n, above node) {
	for w := walk(0); n != t.root() && n.colour() == black; w.step(n.c) {
		near := above.sideOf(n)
		far := near.opposite()
		if sibling := above.get(far); sibling.colour() == red {
			sibling.paint(black)
			above.paint(red)
			t.rotate(above, near)
		}
		sibling := above.get(far)
		if sibling.get(left).colour() == black && sibling.get(right).colour() == black {
			sibling.paint(red)
			n, above = above, above.get(parent)
			continue
		}
		if sibling.get(far).colour() == black {
			t.rotate(sibling, far)
			sibling = above.get(far)
		}
		sibling.paint(above.colour())
		above.paint(black)
		sibling.get(far).paint(black)
		t.rotate(above, near)
		return
	}
	if n.exists() {
		n.paint(black)
	}
}
