package placement

import (
	"go/types"
	"reflect"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Summary is the part of the graph that a function and its closures make, without the nodes that no
// pointer from other code can get to. Its numbers of types are those of some [source.Referents].
type Summary struct {
	Ports  []port // the first nodes
	Locals int    // how many follow
	// Edges has each node's number before that of the next. Loads has those of an address, a place and a value.
	Edges, Loads  []int32
	Boxed, Listed []int32 // types
}

// A port is a node that other code may use too.
type port struct {
	Kind   portKind
	Of     int32  // the number of a type, a variable or a function, or the place in [flowGraph.specials]
	ID     string // of a field or a method
	Index  int    // of a parameter or a result
	Stores bool   // it stands for the use that [storesIn] gives for that node
}

type portKind uint8

const (
	specialPort portKind = iota
	elementPort
	fieldPort
	boxPort
	pointerBoxPort
	overwritesPort
	indirectParameterPort
	indirectResultPort
	parameterPort
	resultPort
	variablePort
	addressPort // of a variable
)

func (g *flowGraph) specials() [8]*node {
	return [...]*node{g.updated, g.appended, g.copied, g.resliced, g.watched, g.lost, g.stringBytes, g.boxes}
}

// Recall adds a function and its closures from their summary.
func (c *Code) Recall(fn *ssa.Function, s *Summary, referents *source.Referents) {
	c.recalled[fn] = true
	g, nodes, locals := c.graph, make([]*node, 0, len(s.Ports)+s.Locals), make([]node, s.Locals)
	for _, p := range s.Ports {
		n := g.nodeOf(p, referents)
		if p.Stores {
			n = storesIn(n)
		}
		nodes = append(nodes, n)
	}
	for i := range locals {
		nodes = append(nodes, &locals[i])
	}
	for edges := s.Edges; len(edges) > 0; edges = edges[2:] {
		flow(nodes[edges[0]], nodes[edges[1]])
	}
	for loads := s.Loads; len(loads) > 0; loads = loads[3:] {
		address := nodes[loads[0]]
		address.loads = append(address.loads, load{nodes[loads[1]], nodes[loads[2]]})
	}
	for _, number := range s.Boxed {
		g.boxedTypes = append(g.boxedTypes, referents.Types.List[number])
	}
	for _, number := range s.Listed {
		g.listed[g.shape(referents.Types.List[number])] = true
	}
}

// addFolded reads a closure that folding has made, if it is known only by a summary. That has no ports for captures.
func (c *Code) addFolded(closure *ssa.Function) {
	program := c.graph.module.Program
	if closure.Parent() == nil || c.folded[closure] || !c.recalled[program.Outermost(closure)] {
		return
	}
	c.folded[closure] = true
	for _, fn := range program.WithClosures(closure) {
		c.Add(fn)
	}
}

func (g *flowGraph) nodeOf(p port, referents *source.Referents) *node {
	switch p.Kind {
	case specialPort:
		return g.specials()[p.Of]
	case parameterPort:
		return g.named(referents.Functions.List[p.Of]).parameter(p.Index)
	case resultPort:
		return g.named(referents.Functions.List[p.Of]).result(p.Index)
	case variablePort:
		return g.variable(referents.Variables.List[p.Of])
	case addressPort:
		return g.value(g.module.Program.Global(referents.Variables.List[p.Of]))
	}
	switch t := referents.Types.List[p.Of]; p.Kind {
	case fieldPort:
		return g.shape(t).field(p.ID)
	case boxPort:
		return g.box(t)
	case pointerBoxPort:
		return g.boxAt(&g.shape(t).pointerBox)
	case overwritesPort:
		return g.overwrites(t)
	case indirectParameterPort:
		return g.shape(t).callee(p.ID).parameter(p.Index)
	case indirectResultPort:
		return g.shape(t).callee(p.ID).result(p.Index)
	default:
		return g.element(t)
	}
}

// A summarizer reads a graph that has only one function and its closures.
type summarizer struct {
	*flowGraph
	referents *source.Referents
	ports     map[*node]func() port // which numbers what it names only if the node has an edge
	starts    []*node               // the same nodes
}

// Summarize returns the summary of [source.Program.WithClosures], unless that has [oddities].
func (c *Code) Summarize(functions []*ssa.Function, referents *source.Referents) (Summary, bool) {
	s := summarizer{flowGraph: newGraph(c.graph.module), referents: referents, ports: map[*node]func() port{}}
	for _, fn := range functions {
		s.readFunction(fn)
	}
	if !reflect.ValueOf(s.oddities).IsZero() {
		return Summary{}, false
	}
	s.findPorts()
	summary := s.trace()
	for _, t := range s.boxedTypes {
		summary.Boxed = with(summary.Boxed, referents.Types.Number(t))
	}
	for listed := range s.listed {
		summary.Listed = append(summary.Listed, referents.Types.Number(listed.first))
	}
	return summary, true
}

func (s *summarizer) add(n *node, p port, of func() int32) {
	if n == nil {
		return
	}
	s.ports[n], s.starts = func() port { p.Of = of(); return p }, append(s.starts, n)
	if stores := p; !p.Stores {
		stores.Stores = true
		s.add(n.stores, stores, of)
	}
}

func (s *summarizer) addCallee(c *callee, parameters, results portKind, id string, of func() int32) {
	for i, n := range c.parameters {
		s.add(n, port{Kind: parameters, ID: id, Index: i}, of)
	}
	for i, n := range c.results {
		s.add(n, port{Kind: results, ID: id, Index: i}, of)
	}
}

// findPorts also drops the edges that a port has from the start, in any graph.
func (s *summarizer) findPorts() {
	s.lost.next, s.appended.next = nil, nil
	for i, n := range s.specials() {
		s.add(n, port{Kind: specialPort}, func() int32 { return int32(i) })
	}
	s.identical.Iterate(func(_ types.Type, value any) { s.addShape(value.(*shape)) })
	for fn, c := range s.functions {
		if fn.Parent() == nil {
			s.addCallee(c, parameterPort, resultPort, "", func() int32 { return s.referents.Functions.Number(fn) })
		}
	}
	for v, n := range s.places {
		if !v.IsField() {
			s.add(n, port{Kind: variablePort}, func() int32 { return s.referents.Variables.Number(v) })
		}
	}
	for v, n := range s.values {
		if global, ok := v.(*ssa.Global); ok {
			s.add(n, port{Kind: addressPort}, func() int32 { return s.referents.Variables.Number(global.Object().(*types.Var)) })
		}
	}
}

func (s *summarizer) addShape(shape *shape) {
	of := func() int32 { return s.referents.Types.Number(shape.first) }
	s.add(&shape.element, port{Kind: elementPort}, of)
	for id, n := range shape.fields {
		s.add(n, port{Kind: fieldPort, ID: id}, of)
	}
	for kind, box := range map[portKind]*node{boxPort: shape.box, pointerBoxPort: shape.pointerBox} {
		if s.add(box, port{Kind: kind}, of); box != nil {
			box.next = box.next[1:]
		}
	}
	if s.add(shape.overwrites, port{Kind: overwritesPort}, of); shape.overwrites != nil {
		shape.overwrites.next = nil
	}
	for id, c := range shape.callees {
		s.addCallee(c, indirectParameterPort, indirectResultPort, id, of)
	}
}

// trace lists all that the ports lead to.
func (s *summarizer) trace() (summary Summary) {
	var ports, locals source.Numbering[*node]
	number := func(n *node) int32 { // a local's is negative until the ports are counted
		if s.ports[n] != nil {
			return ports.Number(n)
		}
		return ^locals.Number(n)
	}
	list := func(n *node) {
		for _, next := range n.next {
			summary.Edges = append(summary.Edges, number(n), number(next))
		}
		for _, l := range n.loads {
			summary.Loads = append(summary.Loads, number(n), number(l.place), number(l.value))
		}
	}
	for _, n := range s.starts {
		list(n)
	}
	for i := 0; i < len(locals.List); i++ {
		list(locals.List[i])
	}
	for _, numbers := range [][]int32{summary.Edges, summary.Loads} {
		for i, n := range numbers {
			if n < 0 {
				numbers[i] = int32(len(ports.List)) + ^n
			}
		}
	}
	for _, n := range ports.List {
		summary.Ports = append(summary.Ports, s.ports[n]())
	}
	summary.Locals = len(locals.List)
	return summary
}
