// Package neverfreed proves that heap blocks never reach free, and that some are never written either.
//
// Blocks that pointers connect, and the variables that lead to them, form a group. A group is safe
// if only this module can name its variables, and every value derived from them, in all code that
// can still run, is only read, written through, compared, or handed to code that does no more.
// The analysis ignores control flow and fields, and gives up on anything that it does not know.
// The proof that a group is only read is finer, and is a [trace].
package neverfreed

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// A group is a set of blocks and variables that pointers connect.
type group struct {
	blocks      []*plan.Block
	variables   []*ir.Global
	nodes       []*node           // both of those
	destructors []plan.Destructor // that the plan leaves out, in the order in which they would run
	deep        bool              // a pointer loaded from the group may lead on to more of it
	exposed     bool
}

// MarkStatic sets Static on each block that provably is never freed or resized.
func MarkStatic(p *plan.Plan, config engine.Config) error {
	if len(p.Blocks) == 0 {
		return nil
	}
	prog := newProgram(p, config)
	for _, g := range groups(p) {
		if g.exposed || slices.ContainsFunc(g.variables, prog.isVisible) {
			continue
		}
		safe, err := prog.confines(g)
		if err != nil {
			return err
		}
		for _, b := range g.blocks {
			b.Static = b.Static || safe
		}
	}
	return nil
}

// A node is a block, a changed variable, or one whose destructor the plan leaves out.
type node struct {
	global      *ir.Global
	block       *plan.Block
	datum       *plan.Datum
	image       *plan.Image
	isDestroyed bool
	pointers    []*node // those that point to it
	leads       bool    // to a block or to a variable with destructors, or is one
	group       *group
}

func groups(p *plan.Plan) (all []*group) {
	if len(p.Blocks)+len(p.Destructors) == 0 {
		return nil
	}
	nodes := pointerGraph(p)
	for _, b := range p.Blocks {
		if first := nodes.Get(b.Symbol); first.group == nil {
			all = append(all, collect(first, nodes))
		}
	}
	for _, d := range p.Destructors {
		if first := nodes.Get(d.Variable); first.group == nil {
			all = append(all, collect(first, nodes))
		}
	}
	for _, d := range slices.Backward(p.Destructors) {
		g := nodes.Get(d.Variable).group
		g.destructors = append(g.destructors, d)
	}
	return all
}

func pointerGraph(p *plan.Plan) *ir.Table[*node] {
	list := make([]node, 0, len(p.Blocks)+len(p.Data)+len(p.Added))
	for _, b := range p.Blocks {
		list = append(list, node{global: b.Symbol, block: b, image: b.Image, leads: true})
	}
	isDestroyed := map[*ir.Global]bool{}
	for _, d := range p.Destructors {
		isDestroyed[d.Variable] = true
	}
	addVariable := func(g *ir.Global, d *plan.Datum) {
		n := node{global: g, datum: d, isDestroyed: isDestroyed[g], leads: isDestroyed[g]}
		if d != nil && d.Image != nil {
			n.image = d.Image
		} else { // if its old initializer names the group, that counts as a way out
			n.image = &plan.Image{Size: p.Module.Layout.Size(g.Content)}
		}
		list = append(list, n)
		delete(isDestroyed, g)
	}
	for _, d := range slices.Concat(p.Data, p.Added) {
		addVariable(d.Global, d)
	}
	for _, d := range p.Destructors {
		if isDestroyed[d.Variable] {
			addVariable(d.Variable, nil)
		}
	}
	nodes := ir.NewTable[*node](p.Module)
	var work []*node
	for i := range list {
		if nodes.Set(list[i].global, &list[i]); list[i].leads {
			work = append(work, &list[i])
		}
	}
	for i := range list {
		for _, reloc := range list[i].image.Relocs {
			if target := nodes.Get(reloc.Target); target != nil {
				target.pointers = append(target.pointers, &list[i])
			}
		}
	}
	for i := 0; i < len(work); i++ {
		for _, from := range work[i].pointers {
			if !from.leads {
				from.leads, work = true, append(work, from)
			}
		}
	}
	return nodes
}

func collect(first *node, nodes *ir.Table[*node]) *group {
	g := &group{}
	var work []*node
	add := func(n *node) {
		if n.group == nil {
			n.group, work = g, append(work, n)
		}
	}
	for add(first); len(work) > 0; {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		g.nodes = append(g.nodes, n)
		if n.block != nil {
			g.blocks, g.exposed = append(g.blocks, n.block), g.exposed || n.block.Exposed
		} else {
			g.variables = append(g.variables, n.global)
		}
		for _, from := range n.pointers {
			add(from)
		}
		for _, reloc := range n.image.Relocs {
			if target := nodes.Get(reloc.Target); target != nil && target.leads {
				g.deep = g.deep || n.block != nil || target.block == nil
				add(target)
			}
		}
	}
	return g
}
