package placement

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/globalopt/globalopt/internal/golang/lower"
)

// A node is somewhere that a pointer, a slice or a map can be: a value, a place in memory, a
// parameter or a result. Or it is a use, such as a store, to which one can be put.
//
// A struct has no node, since each field has one for all the structs of its kind. Nor has an
// interface: there is one box for each type that interfaces hold.
type node struct {
	next  []*node
	loads []load // through it
	isUse bool

	fate    *fate // once it is known
	visitor *node // the last whose fate led here
}

// A load takes a value from one place.
type load struct{ place, value *node }

// A fate is all that may be done with the contents of a node.
type fate struct {
	uses  map[*node]bool
	loads map[*node][]*node // values, by the place that they are taken from
}

// follow must wait until the graph is finished.
func (n *node) follow() *fate {
	if n.fate != nil {
		return n.fate
	}
	n.fate, n.visitor = &fate{map[*node]bool{}, map[*node][]*node{}}, n
	for stack := []*node{n}; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; at.isUse {
			n.fate.uses[at] = true
		}
		for _, l := range at.loads {
			n.fate.loads[l.place] = append(n.fate.loads[l.place], l.value)
		}
		for _, next := range at.next {
			if next.visitor != n {
				next.visitor, stack = n, append(stack, next)
			}
		}
	}
	return n.fate
}

// flow notes that what is in one node may get to another. A nil node holds nothing of interest.
func flow(from, to *node) {
	if from != nil && to != nil && (len(from.next) == 0 || from.next[len(from.next)-1] != to) {
		from.next = append(from.next, to)
	}
}

func join(a, b *node) {
	flow(a, b)
	flow(b, a)
}

// A key names a node that is not a value. The kind says which other fields count.
type key struct {
	kind  kind
	name  any
	typ   types.Type
	index int
}

type kind uint8

const (
	fieldKind kind = iota
	elementKind
	variableKind
	boxKind
	pointerBoxKind
	parameterKind
	resultKind
	storeKind
	overwriteKind
)

type flowGraph struct {
	module    *lower.Module
	values    map[ssa.Value]*node
	nodes     map[key]*node
	canonical map[types.Type]types.Type
	slots     map[types.Type][]slot
	operands  []*ssa.Value // of the instruction that is being read

	// The uses that are not stores in one place.
	updated  *node // entries of the map are set or deleted
	appended *node
	copied   *node // as a whole, so that the pointers in it can be anywhere that their fields can
	resliced *node // the slice may get shorter, which leaves room to append in
	watched  *node // by a finalizer, a cleanup or a weak pointer
	lost     *node // to unsafe code, assembly or C, which may do anything

	stringBytes       *node        // what the program's own calls of unsafe.StringData return
	boxes             *node        // what is in any interface
	boxedTypes        []types.Type // with repeats
	reflected, opened typeutil.Map // the types that reflectOn and lose have seen
	reflectionWrites  bool         // or calls functions, or takes addresses
	boxesAreLost      bool
	lostInterfaces    []*types.Interface // of which only the implementations are lost
	addresses

	checksCgoPointers bool
	runsBubbles       bool // of package testing/synctest
}

func newGraph(module *lower.Module) *flowGraph {
	use := func() *node { return &node{isUse: true} }
	g := &flowGraph{
		module: module, values: map[ssa.Value]*node{}, nodes: map[key]*node{},
		canonical: map[types.Type]types.Type{}, slots: map[types.Type][]slot{},
		updated: use(), copied: use(), appended: use(), resliced: use(), watched: use(), lost: use(),
		stringBytes: &node{}, boxes: &node{}, addresses: newAddresses(),
	}
	flow(g.lost, g.copied)
	flow(g.appended, g.copied)
	return g
}

// shape returns one type for all that have the same underlying type, and so convert to each other.
func (g *flowGraph) shape(t types.Type) types.Type {
	if g.canonical[t] == nil {
		g.canonical[t] = g.module.Canonical(t.Underlying())
	}
	return g.canonical[t]
}

func (g *flowGraph) node(k key) (n *node, isNew bool) {
	if n = g.nodes[k]; n != nil {
		return n, false
	}
	n = &node{isUse: k.kind == storeKind}
	g.nodes[k] = n
	return n, true
}

func (g *flowGraph) place(kind kind, name any, t types.Type) *node {
	n, _ := g.node(key{kind: kind, name: name, typ: g.shape(t)})
	return n
}

// isFollowed reports whether memory can be written through a value of type t.
func isFollowed(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Map:
		return true
	}
	return false
}

func (g *flowGraph) value(v ssa.Value) *node {
	if _, isConstant := v.(*ssa.Const); isConstant || !isFollowed(v.Type()) {
		return nil
	}
	if g.values[v] == nil {
		g.values[v] = &node{}
	}
	return g.values[v]
}

func (g *flowGraph) field(f *types.Var) *node { return g.place(fieldKind, f.Id(), f.Type()) }

func (g *flowGraph) variable(v *types.Var) *node { return g.place(variableKind, v, v.Type()) }

// element returns the place of every t that has no name: in arrays, maps and channels, and behind pointers.
func (g *flowGraph) element(t types.Type) *node { return g.place(elementKind, nil, t) }

func (g *flowGraph) box(t types.Type) *node {
	if !isFollowed(t) {
		return nil
	}
	k := key{kind: boxKind, typ: g.shape(t)}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		k = key{kind: pointerBoxKind, typ: g.shape(pointer.Elem())}
	}
	n, isNew := g.node(k)
	if isNew {
		flow(n, g.boxes)
	}
	return n
}

// storesIn returns the use of a pointer to store in a place.
func (g *flowGraph) storesIn(place *node) *node {
	n, _ := g.node(key{kind: storeKind, name: place})
	return n
}

// overwrites returns the use of a pointer to store a whole t.
func (g *flowGraph) overwrites(t types.Type) *node {
	n, isNew := g.node(key{kind: overwriteKind, typ: g.shape(t)})
	if isNew {
		for _, s := range g.slotsOf(t) {
			flow(n, g.storesIn(s.place))
		}
	}
	return n
}

// modifies notes that all that a pointer, a slice or a map of type t refers to may be read and written.
func (g *flowGraph) modifies(from *node, t types.Type) {
	flow(from, g.copied)
	switch t.Underlying().(type) {
	case *types.Map:
		flow(from, g.updated)
	case *types.Pointer, *types.Slice:
		flow(from, g.overwrites(lower.Elem(t)))
	}
}

// A slot is a part of a value that is neither a struct nor an array.
type slot struct {
	place *node
	typ   types.Type
}

// slotsOf returns the slots of an unnamed t that can hold a pointer.
func (g *flowGraph) slotsOf(t types.Type) []slot {
	if _, ok := g.slots[t]; !ok {
		g.slots[t] = g.appendSlots(nil, slot{g.element(t), t})
	}
	return g.slots[t]
}

func (g *flowGraph) appendSlots(list []slot, whole slot) []slot {
	if !g.module.HasPointers(whole.typ) {
		return list
	}
	switch t := whole.typ.Underlying().(type) {
	case *types.Array:
		return append(list, g.slotsOf(t.Elem())...)
	case *types.Struct:
		for f := range t.Fields() {
			list = g.appendSlots(list, slot{g.field(f), f.Type()})
		}
		return list
	}
	return append(list, whole)
}
