package libstdcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
)

// A list is a ring through its header.
const (
	next link = iota
	previous
)

func listMember(name string) *engine.Model {
	switch name {
	case "_M_hook":
		return engine.Known(engine.AllEscape, func(c *engine.Call) {
			n, position := nodeArg(c, 0), nodeArg(c, 1)
			join(position.get(previous), n)
			join(n, position)
		})
	case "_M_unhook":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { join(nodeArg(c, 0).get(previous), nodeArg(c, 0).get(next)) })
	case "_M_transfer":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { transfer(nodeArg(c, 0), nodeArg(c, 1), nodeArg(c, 2)) })
	case "_M_reverse":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { reverse(nodeArg(c, 0)) })
	case "swap":
		return engine.Known(engine.AllEscape, func(c *engine.Call) {
			a, b := nodeArg(c, 0), nodeArg(c, 1)
			firstOfA, lastOfA := a.get(next), a.get(previous)
			adopt(a, b, b.get(next), b.get(previous))
			adopt(b, a, firstOfA, lastOfA)
		})
	}
	return nil
}

func join(before, after node) {
	before.set(next, after)
	after.set(previous, before)
}

// transfer moves the nodes from first up to end in front of position.
func transfer(position, first, end node) {
	if first == end {
		first.c.Refuse(engine.UndefinedBehavior, "an empty range is transferred between lists")
	}
	if position != end {
		last, before := end.get(previous), position.get(previous)
		join(first.get(previous), end)
		join(before, first)
		join(last, position)
	}
}

// adopt gives header the elements, from first to last, of the list that old headed.
func adopt(header, old, first, last node) {
	if first == old {
		first, last = header, header
	}
	join(header, first)
	join(last, header)
}

func reverse(header node) {
	var w walk
	for n := header; w == 0 || n != header; w.step(n.c) {
		after := n.get(next)
		n.set(next, n.get(previous))
		n.set(previous, after)
		n = after
	}
}
