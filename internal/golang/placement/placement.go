// Package placement decides which folded objects are data, and which are put back on the heap.
//
// The collector takes all data to be alive. That cannot be told from the heap while the program
// holds on to an object, or if the object keeps nothing else alive and nobody waits for its end.
// So an object goes back only if the program can drop it, and it is either watched by a finalizer,
// a cleanup or a weak pointer, or can come to hold a pointer to the heap. The few that cgo would
// refuse, that testing/synctest would treat otherwise, or that data cannot align, go back as well.
//
// What the program can do to an object is read from a graph of the ways in which pointers travel.
// Memory in that graph is told apart by field and by type only, so the graph is made in one pass.
package placement

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/memory"
)

// A Program is what folding has left, and the code that will run on it.
type Program struct {
	*machine.Machine
	Order []*source.Package // in which they start
	Code  *Code             // all that may run
	// Roots are the variables and literals that have changed, and those that the code may use.
	Roots     []*memory.Object
	Allocated map[*memory.Object]*source.Package // whose initializer made each object
	LaidOut   map[*memory.Object]bool            // those that are data in a plain build too
	FirstUses []*machine.FirstUse
	// MayWrite is false for an object that the code is already known to leave alone.
	MayWrite func(*memory.Object) bool
}

// An object is a piece of folded memory. A map is one object with its entries.
type object struct {
	*memory.Object
	links   []link
	holders []*object
	sources map[*node]bool // where the code can get a pointer to it
	pending []*node        // those sources that have yet to be followed
	spare   bool           // a slice of it has room for an append
	isText  bool           // a string lies in it
	passing bool           // a first use hands its contents on, and clears it
	held    bool           // a variable leads to it for as long as the program runs
}

// A link is a pointer in an object.
type link struct {
	slot
	target *object
	loaded bool // the code gets it by a load from the slot, or with a copy of the object
}

type placer struct {
	*flowGraph
	Program
	objects map[*memory.Object]*object
	queue   []*object
	pending []*object                // that have pending sources
	copies  map[types.Type][]*object // that interfaces point to, and that have room for a pointer
}

// OnHeap returns the objects that belong on the heap, each with the package at whose start it must
// be there, or nil if only a first use leads to it.
func OnHeap(program Program) (map[*memory.Object]*source.Package, error) {
	p := &placer{flowGraph: program.Code.graph, Program: program, objects: map[*memory.Object]*object{}, copies: map[types.Type][]*object{}}
	if err := p.readMemory(); err != nil {
		return nil, err
	}
	p.finish()
	p.loseCopies()
	p.followLoads()
	p.findHeld()
	return p.schedule(p.findHeap()), nil
}

// isData reports whether an object is data whatever the program does.
func (p *placer) isData(o *object) bool {
	return o.Region() == memory.Static || p.LaidOut[o.Object] || o.passing
}

func (p *placer) findHeld() {
	roots := slices.DeleteFunc(slices.Clone(p.queue), func(o *object) bool { return !p.isData(o) })
	graph.Walk(roots, func(o *object, visit func(*object)) {
		o.held = true
		for _, l := range o.links {
			if !l.target.held && !o.passing && !p.mayChange(o, l.slot) {
				visit(l.target)
			}
		}
	})
}

func (p *placer) findHeap() map[*object]bool {
	needed := slices.DeleteFunc(slices.Clone(p.queue), func(o *object) bool { return !p.needsHeap(o) })
	return graph.Walk(needed, func(o *object, visit func(*object)) {
		for _, holder := range o.holders {
			if !holder.held {
				visit(holder)
			}
		}
	})
}

func (p *placer) needsHeap(o *object) bool {
	t := p.TypeOf(o.Object)
	switch {
	case p.isData(o):
		return false
	case p.checksCgoPointers && t != nil && p.HasPointers(t) && p.reaches(o, p.lost):
		return true // cgo cannot tell where data ends, and so refuses any that has room for a pointer
	case t != nil && p.Alignment(p.Size(t), p.HasPointers(t)) > gc.MaxDataAlignment && p.reaches(o, p.lost):
		return true // the code can see its address
	case p.runsBubbles && t != nil && holdsWaitGroup(t):
		return true // only one on the heap can belong to a bubble, whose clock then moves while it waits
	case o.held:
		return false
	case t == nil:
		return true // a map, whose table is on the heap
	case o.isText && p.stringBytes.follow().uses[p.watched]:
		return true // the graph does not tell one string from another
	}
	return p.reaches(o, p.watched) || p.reaches(o, p.lost) ||
		slices.ContainsFunc(p.slotsOf(t), func(s slot) bool { return p.mayChange(o, s) })
}

// mayChange reports whether the code may store in a slot of an object.
func (p *placer) mayChange(o *object, s slot) bool {
	if !p.MayWrite(o.Object) {
		return false
	}
	table, isMap := o.Owner.(*machine.Map)
	switch {
	case p.reaches(o, p.lost):
		return true
	case isMap:
		return table.IsSync || p.reaches(o, p.updated)
	case p.reaches(o, p.appended) && (o.spare || p.reaches(o, p.resliced)):
		return true
	}
	return p.reaches(o, storesIn(s.place)) || p.reaches(o, storesIn(p.element(s.typ)))
}

func (p *placer) reaches(o *object, use *node) bool {
	for source := range o.sources {
		if source.follow().uses[use] {
			return true
		}
	}
	return false
}

// schedule gives each object to the first package that allocates it or anything that leads to it,
// since a block is copied, and a key is hashed, only once.
func (p *placer) schedule(heap map[*object]bool) map[*memory.Object]*source.Package {
	byPackage := map[*source.Package][]*object{}
	for _, o := range p.queue {
		if pkg := p.Allocated[o.Object]; pkg != nil && !p.isData(o) {
			byPackage[pkg] = append(byPackage[pkg], o)
		}
	}
	first, result := map[*object]*source.Package{}, map[*memory.Object]*source.Package{}
	for _, pkg := range p.Order {
		graph.Walk(byPackage[pkg], func(o *object, visit func(*object)) {
			first[o] = cmp.Or(first[o], pkg)
			for _, l := range o.links {
				if first[l.target] == nil && !p.isData(l.target) {
					visit(l.target)
				}
			}
		})
	}
	for o := range heap {
		result[o.Object] = first[o]
	}
	return result
}
