package ir

import "iter"

// A Table maps globals to values, of which the zero value stands for none. It keeps one module's
// globals by index: among tens of thousands, a hash map misses the processor's cache at each use.
type Table[V comparable] struct {
	module *Module
	own    []V
	madeUp []tableEntry[V] // by Serial
	others map[*Global]V
	count  int
}

type tableEntry[V any] struct {
	global *Global
	value  V
}

// NewTable returns an empty table that is quickest for the globals of m.
func NewTable[V comparable](m *Module) *Table[V] {
	return &Table[V]{module: m, others: map[*Global]V{}}
}

func (t *Table[V]) owns(g *Global) bool { return g != nil && g.Module == t.module }

// Get returns the value of g.
func (t *Table[V]) Get(g *Global) (v V) {
	if !t.owns(g) {
		if g != nil && g.Serial < len(t.madeUp) && t.madeUp[g.Serial].global == g {
			return t.madeUp[g.Serial].value
		}
		return t.others[g]
	}
	if g.Index < len(t.own) {
		v = t.own[g.Index]
	}
	return v
}

// Set gives g a value. g must not be added to the table's module afterwards.
func (t *Table[V]) Set(g *Global, v V) {
	var none V
	if t.Get(g) != none {
		t.count--
	}
	if v != none {
		t.count++
	}
	if !t.owns(g) {
		t.setOther(g, v)
		return
	}
	if g.Index >= len(t.own) {
		t.own = append(t.own, make([]V, len(t.module.Globals)-len(t.own))...)
	}
	t.own[g.Index] = v
}

func (t *Table[V]) setOther(g *Global, v V) {
	const sparseness = 64 // so that a table of a few globals stays small
	if _, isInMap := t.others[g]; !isInMap && g != nil && g.Serial > 0 {
		if g.Serial >= len(t.madeUp) && g.Serial < sparseness*(t.count+1) {
			t.madeUp = append(t.madeUp, make([]tableEntry[V], max(g.Serial+1-len(t.madeUp), len(t.madeUp)))...)
		}
		if g.Serial < len(t.madeUp) && (t.madeUp[g.Serial].global == nil || t.madeUp[g.Serial].global == g) {
			t.madeUp[g.Serial] = tableEntry[V]{g, v}
			return
		}
	}
	t.others[g] = v
}

// Len returns how many globals have a value.
func (t *Table[V]) Len() int { return t.count }

// All yields the globals that have a value, in no fixed order.
func (t *Table[V]) All() iter.Seq2[*Global, V] {
	return func(yield func(*Global, V) bool) {
		var none V
		for i, v := range t.own {
			if v != none && !yield(t.module.Globals[i], v) {
				return
			}
		}
		for _, e := range t.madeUp {
			if e.value != none && !yield(e.global, e.value) {
				return
			}
		}
		for g, v := range t.others {
			if v != none && !yield(g, v) {
				return
			}
		}
	}
}
