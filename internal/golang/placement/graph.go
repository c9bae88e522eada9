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
	next   []*node
	loads  []load // through it
	isUse  bool
	stores *node // see [storesIn]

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

// A shape is what all the types that have one underlying type have in common, since they convert to each other.
type shape struct {
	first      types.Type // that has been seen to have it
	element    node
	fields     map[string]*node // by Id
	box        *node            // of a slice or a map
	pointerBox *node            // of a pointer to it
	overwrites *node
	callees    map[string]*callee // of a signature: by the Id of a method, or "" for function values
}

type flowGraph struct {
	module    *lower.Module
	values    map[ssa.Value]*node  // variables and captures
	locals    map[ssa.Value]*node  // the other values of the function that is being read
	places    map[*types.Var]*node // fields and variables
	shapes    map[types.Type]*shape
	identical typeutil.Map // the same, for types that are not the very ones
	functions map[*ssa.Function]*callee
	slots     map[types.Type][]slot
	operands  []*ssa.Value // of the instruction that is being read

	// The uses that are not stores in one place.
	updated  *node // entries of the map are set or deleted
	appended *node
	copied   *node // as a whole, so that the pointers in it can be anywhere that their fields can
	resliced *node // the slice may get shorter, which leaves room to append in
	watched  *node // by a finalizer, a cleanup or a weak pointer
	lost     *node // to unsafe code, assembly or C, which may do anything

	stringBytes *node           // what the program's own calls of unsafe.StringData return
	boxes       *node           // what is in any interface
	boxedTypes  []types.Type    // with repeats
	reflected   typeutil.Map    // the types that reflectOn has seen
	listed      map[*shape]bool // of the maps whose keys can be read
	oddities
}

// oddities are all that the graph keeps of code apart from nodes and lists of types. Few functions have any, and those get no [Summary].
type oddities struct {
	opened           typeutil.Map // the types that lose has seen
	reflectionWrites bool         // or calls functions, or takes addresses
	boxesAreLost     bool
	lostInterfaces   []*types.Interface // of which only the implementations are lost
	addresses

	checksCgoPointers bool
	runsBubbles       bool // of package testing/synctest
}

func newGraph(module *lower.Module) *flowGraph {
	use := func() *node { return &node{isUse: true} }
	g := &flowGraph{
		module: module, values: map[ssa.Value]*node{}, locals: map[ssa.Value]*node{}, places: map[*types.Var]*node{},
		shapes: map[types.Type]*shape{}, functions: map[*ssa.Function]*callee{}, slots: map[types.Type][]slot{},
		updated: use(), copied: use(), appended: use(), resliced: use(), watched: use(), lost: use(),
		stringBytes: &node{}, boxes: &node{}, listed: map[*shape]bool{},
	}
	flow(g.lost, g.copied)
	flow(g.appended, g.copied)
	return g
}

func (g *flowGraph) shape(t types.Type) *shape {
	s := g.shapes[t]
	if s == nil {
		if s, _ = g.identical.At(t.Underlying()).(*shape); s == nil {
			s = &shape{first: t}
			g.identical.Set(t.Underlying(), s)
		}
		g.shapes[t] = s
	}
	return s
}

// ensure returns the element that has a key, which it adds if there is none.
func ensure[K comparable, V any](m map[K]*V, key K) *V {
	v := m[key]
	if v == nil {
		v = new(V)
		m[key] = v
	}
	return v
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
	if !isFollowed(v.Type()) {
		return nil
	}
	switch v.(type) {
	case *ssa.Const:
		return nil
	case *ssa.Global, *ssa.FreeVar:
		return ensure(g.values, v)
	}
	return ensure(g.locals, v)
}

func (g *flowGraph) field(f *types.Var) *node {
	n := g.places[f]
	if n == nil {
		n = g.shape(f.Type()).field(f.Id())
		g.places[f] = n
	}
	return n
}

func (s *shape) field(id string) *node {
	if s.fields == nil {
		s.fields = map[string]*node{}
	}
	return ensure(s.fields, id)
}

func (g *flowGraph) variable(v *types.Var) *node { return ensure(g.places, v) }

// element returns the place of every t that has no name: in arrays, maps and channels, and behind pointers.
func (g *flowGraph) element(t types.Type) *node { return &g.shape(t).element }

func (g *flowGraph) box(t types.Type) *node {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return g.boxAt(&g.shape(u.Elem()).pointerBox)
	case *types.Slice, *types.Map:
		return g.boxAt(&g.shape(t).box)
	}
	return nil
}

func (g *flowGraph) boxAt(box **node) *node {
	if *box == nil {
		*box = &node{next: []*node{g.boxes}}
	}
	return *box
}

// storesIn returns the use of a pointer to store in a place.
func storesIn(place *node) *node {
	if place.stores == nil {
		place.stores = &node{isUse: true}
	}
	return place.stores
}

// overwrites returns the use of a pointer to store a whole t.
func (g *flowGraph) overwrites(t types.Type) *node {
	s := g.shape(t)
	if s.overwrites == nil {
		s.overwrites = &node{}
		for _, slot := range g.slotsOf(t) {
			flow(s.overwrites, storesIn(slot.place))
		}
	}
	return s.overwrites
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
