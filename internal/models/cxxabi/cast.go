package cxxabi

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/memory"
)

// A subobject is an object or a base within it, as reached along one path.
// A virtual base appears once for each path.
type subobject struct {
	typ    typeInfo
	at     engine.Value
	within string // without an object to read: the last virtual base on the path, which at is relative to
	public bool   // every step of the path is
}

// maxPaths bounds a search, since paths can be exponentially many.
const maxPaths = 1 << 12

// subobjectEffort is the price of reading the type descriptor of one.
const subobjectEffort = 80

// subobjects lists an object and all its bases. The object may be null.
func subobjects(typ typeInfo, object engine.Value) []subobject {
	c, all := typ.c, []subobject{{typ: typ, at: object, public: true}}
	for i := 0; i < len(all); i++ {
		if len(all) > maxPaths {
			c.Refuse(engine.Unsupported, "a class has more than %d paths to its bases", maxPaths)
		}
		for _, b := range all[i].typ.bases() {
			all = append(all, all[i].enter(b))
		}
	}
	c.Charge(uint64(len(all)))
	c.Exert(uint64(len(all)) * subobjectEffort)
	return all
}

func (s subobject) enter(b base) subobject {
	c, offset := s.typ.c, b.offset
	s.typ, s.public = b.typ, s.public && b.public
	switch {
	case b.virtual && s.at.Kind() == memory.Plain:
		s.at, s.within, offset = engine.Value{}, b.typ.name, 0
	case b.virtual:
		offset = LoadOffset(c, Offset(c, c.LoadPointer(s.at), offset))
	}
	s.at = Offset(c, s.at, offset)
	return s
}

// publicBase finds the one subobject of a type, if some path to it is public.
func publicBase(all []subobject, typ typeInfo) (at engine.Value, public bool) {
	var found *subobject
	for _, s := range all {
		if !s.typ.is(typ) {
			continue
		}
		if found != nil && (found.at != s.at || found.within != s.within) {
			return engine.Value{}, false
		}
		found, at, public = &s, s.at, public || s.public
	}
	return at, public
}

// dynamicCast tries a downcast and then a cross cast, in the order that the standard gives.
func dynamicCast(c *engine.Call) {
	source, from, to := Exact(c, c.Arg(0)), typeAt(c, c.Arg(1)), typeAt(c, c.Arg(2))
	table, word := c.LoadPointer(source), int64(c.PointerSize())
	whole := Offset(c, source, LoadOffset(c, Offset(c, table, -2*word)))
	actual := typeAt(c, c.LoadPointer(Offset(c, table, -word)))
	// The compiler's hint, unless negative, is where the source type lies as the only public base
	// of its kind. It answers for a class whose bases another module describes.
	if hint := c.Int(3); hint >= 0 && actual.is(to) && source == whole.Add(uint64(hint)) {
		c.Return(whole)
		return
	}
	all := subobjects(actual, whole)

	isSource := func(s subobject) bool { return s.at == source && s.typ.is(from) }
	isPublicSource := func(s subobject) bool { return s.public && isSource(s) }
	var derived []subobject // the objects of the wanted type that contain the source
	for _, s := range all {
		if !s.typ.is(to) {
			continue
		}
		if parts := subobjects(to, s.at); slices.ContainsFunc(parts, isSource) {
			s.public = slices.ContainsFunc(parts, isPublicSource)
			derived = append(derived, s)
		}
	}
	result, ok := publicBase(derived, to)
	if !ok && slices.ContainsFunc(all, isPublicSource) {
		result, ok = publicBase(all, to)
	}
	if !ok {
		result = engine.Value{}
	}
	c.Return(result)
}
