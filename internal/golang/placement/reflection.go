package placement

import (
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
)

// finish adds what reflection and unsafe code can do with the contents of interfaces.
func (g *flowGraph) finish() {
	for i := 0; i < len(g.boxedTypes); i++ {
		g.reflectOn(g.boxedTypes[i])
	}
	g.boxesAreLost = g.boxesAreLost || g.leadToMemory()
	for i := 0; i < len(g.lostInterfaces) && !g.boxesAreLost; i++ {
		g.reflected.Iterate(func(t types.Type, _ any) {
			if g.loseIfImplements(t, g.lostInterfaces[i]); g.reflectionWrites { // Addr makes a pointer that no code puts in an interface
				g.loseIfImplements(types.NewPointer(t), g.lostInterfaces[i])
			}
		})
	}
	if g.boxesAreLost {
		for _, t := range g.boxedTypes {
			g.lose(g.boxes, t)
		}
	}
}

// losesCopyOf reports whether unsafe code can get at the copy of a t that an interface points to.
// It must wait until the graph is finished.
func (g *flowGraph) losesCopyOf(t types.Type) bool {
	return slices.ContainsFunc(g.lostInterfaces, func(iface *types.Interface) bool { return types.Implements(t, iface) })
}

func (g *flowGraph) loseIfImplements(t types.Type, iface *types.Interface) {
	if !types.IsInterface(t) && types.Implements(t, iface) {
		g.lose(g.box(t), t)
	}
}

// parts returns the places that a t has or refers to. Reflection gives access to no unexported field.
func (g *flowGraph) parts(t types.Type, unexported bool) (list []slot) {
	switch t := t.Underlying().(type) {
	case *types.Struct:
		for f := range t.Fields() {
			if unexported || f.Exported() || f.Embedded() {
				list = append(list, slot{g.field(f), f.Type()})
			}
		}
	case *types.Map:
		list = []slot{{g.element(t.Key()), t.Key()}, {g.element(t.Elem()), t.Elem()}}
	case interface{ Elem() types.Type }:
		list = []slot{{g.element(t.Elem()), t.Elem()}}
	}
	return list
}

// reflectOn notes that any part of a t in an interface may be put in an interface of its own and,
// if the program has the code for it, be replaced or called.
func (g *flowGraph) reflectOn(t types.Type) {
	if g.reflected.Set(t, true) != nil {
		return
	}
	flow(g.box(t), g.copied)
	g.listed[g.shape(t)] = true
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		if array, ok := pointer.Elem().Underlying().(*types.Array); ok { // Convert makes one of a slice
			flow(g.box(types.NewSlice(array.Elem())), g.box(t))
		}
	}
	for _, part := range g.parts(t, false) {
		g.boxedTypes = append(g.boxedTypes, part.typ)
		if flow(part.place, g.box(part.typ)); g.reflectionWrites {
			flow(g.box(part.typ), part.place)
		}
	}
	if !g.reflectionWrites {
		return
	}
	g.modifies(g.box(t), t)
	join(g.box(t), g.element(t))
	g.reflectMethods(t)
	switch u := t.Underlying().(type) {
	case *types.Signature:
		g.reflectCall(g.funcValue(u), u)
	case *types.Pointer, *types.Slice:
		g.reflectAddress(g.box(t), lower.Elem(u))
	}
}

// reflectAddress notes that a pointer to an object may become one to a t in it, or to a part of that.
func (g *flowGraph) reflectAddress(object *node, t types.Type) {
	pointer := types.NewPointer(t)
	flow(object, g.box(pointer))
	if _, isNamed := types.Unalias(t).(*types.Named); isNamed {
		g.reflectMethods(pointer)
	}
	switch t.Underlying().(type) {
	case *types.Struct, *types.Array:
		for _, part := range g.parts(t, false) {
			g.reflectAddress(object, part.typ)
		}
	}
}

func (g *flowGraph) reflectMethods(t types.Type) {
	for selection := range g.module.Program.SSA.MethodSets.MethodSet(t).Methods() {
		if m := selection.Obj(); m.Exported() {
			g.reflectCall(g.method(m, m.Type()), m.Type().(*types.Signature))
		}
	}
}

// reflectCall notes that the arguments and the results of a callee pass through interfaces.
func (g *flowGraph) reflectCall(c *callee, sig *types.Signature) {
	link := func(tuple *types.Tuple, at func(int) *node) {
		for i := range tuple.Len() {
			g.boxedTypes = append(g.boxedTypes, tuple.At(i).Type())
			join(g.box(tuple.At(i).Type()), at(i))
		}
	}
	link(sig.Params(), c.parameter)
	link(sig.Results(), c.result)
}

// lose notes that a t, and all that it can lead to, is given to code that is not followed.
func (g *flowGraph) lose(from *node, t types.Type) {
	if flow(from, g.lost); g.opened.Set(t, true) != nil {
		return
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		g.boxesAreLost, g.lostInterfaces = g.boxesAreLost || u.Empty(), append(g.lostInterfaces, u)
	case *types.Struct:
		if u.NumFields() > 0 && u.Field(0).Pkg() != nil && gc.HasPrivateStructs(u.Field(0).Pkg().Path()) {
			return
		}
		if isReflectValue(u) {
			g.lose(nil, types.NewInterfaceType(nil, nil))
		}
	}
	for _, part := range g.parts(t, true) {
		g.lose(part.place, part.typ)
	}
}
