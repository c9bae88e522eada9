package rewrite

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// editLists changes llvm.global_ctors and the .init_array variables. firsts has one constructor of each.
func (r *rewriter) editLists(firsts []*plan.Constructor, lists map[*ir.Global]replacements) error {
	if len(firsts) == 0 {
		return nil
	}
	named := r.file.Named(isUsedList)
	deleted := map[*ir.Global]bool{}
	for _, c := range firsts {
		holder := c.Holder
		init, err := holder.Init()
		if err != nil {
			return err
		}
		var entries []ir.Value
		switch isPrivate := !named[holder.Index] && !holder.Unnamed; {
		case c.Origin == plan.CtorList:
			if r.options.Linked {
				entries = r.inRunningOrder(holder, members(init), lists[holder])
			} else {
				entries = lists[holder].apply(members(init), redirectCtor)
			}
			deleted[holder] = len(entries) == 0 && isPrivate
			r.setList(holder, holder.Content.Elem, entries, deleted[holder])
		case isPrivate && holder.Linkage.IsLocal() && holder.Comdat == "":
			entries = lists[holder].apply(ir.Elements(init), redirectPointer)
			deleted[holder] = len(entries) == 0
			r.setPointers(holder, entries)
		default:
			// Others can see the variable, so it keeps its shape.
			r.edit.SetInit(holder, r.disarm(init, lists[holder]))
		}
	}
	return r.dropFromUsedLists(deleted)
}

// inRunningOrder returns the changed entries of llvm.global_ctors in the plan's order, and without their
// keys. With keys, dropping one entry could move others; see [startup.AsEmitted].
func (r *rewriter) inRunningOrder(list *ir.Global, old []ir.Value, changes replacements) (entries []ir.Value) {
	for _, c := range r.plan.Constructors {
		if c.Holder != list {
			continue
		}
		entry := old[c.Index]
		if function, isChanged := changes[c.Index]; isChanged && function == nil {
			continue
		} else if isChanged {
			entry = redirectCtor(entry, function)
		}
		if fields := members(entry); len(fields) > 2 && startup.IsKeptHere(startup.Strip(fields[2])) {
			entry = &ir.Aggregate{Typ: entry.Type(), Elems: []ir.Value{fields[0], fields[1], &ir.Zero{Typ: fields[2].Type()}}}
		}
		entries = append(entries, entry)
	}
	return entries
}

func isUsedList(g *ir.Global) bool { return g.Name == "llvm.used" || g.Name == "llvm.compiler.used" }

// members returns the elements of an aggregate constant, however it is spelled.
func members(v ir.Value) []ir.Value {
	if c, ok := v.(*ir.Aggregate); ok {
		return c.Elems
	}
	elems := make([]ir.Value, v.Type().Members())
	for i := range elems {
		elems[i] = &ir.Zero{Typ: v.Type().Member(i)}
	}
	return elems
}

// apply drops the entries that have no function left, and redirects those that have a new one.
func (changes replacements) apply(entries []ir.Value, redirect func(ir.Value, *ir.Global) ir.Value) (kept []ir.Value) {
	for i, entry := range entries {
		if function, changed := changes[i]; !changed {
			kept = append(kept, entry)
		} else if function != nil {
			kept = append(kept, redirect(entry, function))
		}
	}
	return kept
}

func redirectPointer(pointer ir.Value, function *ir.Global) ir.Value {
	return &ir.Address{Typ: pointer.Type(), Base: function}
}

func redirectCtor(entry ir.Value, function *ir.Global) ir.Value {
	fields := slices.Clone(members(entry))
	fields[1] = redirectPointer(fields[1], function)
	return &ir.Aggregate{Typ: entry.Type(), Elems: fields}
}

func (r *rewriter) setList(g *ir.Global, elem *ir.Type, entries []ir.Value, remove bool) {
	switch t := ir.ArrayOf(uint64(len(entries)), elem); {
	case remove:
		r.edit.Delete(g)
	case len(entries) == 0:
		r.edit.SetInit(g, &ir.Zero{Typ: t})
	default:
		r.edit.SetInit(g, &ir.Aggregate{Typ: t, Elems: entries})
	}
}

func (r *rewriter) setPointers(g *ir.Global, entries []ir.Value) {
	switch {
	case len(entries) == 0 || g.Content.Kind == ir.ArrayKind && g.Content.Elem.IsScalar():
		r.setList(g, g.Content.Elem, entries, len(entries) == 0)
	case len(entries) == 1:
		r.edit.SetInit(g, entries[0])
	default:
		t := ir.StructOf()
		for _, entry := range entries {
			t.Fields = append(t.Fields, entry.Type())
		}
		r.edit.SetInit(g, &ir.Aggregate{Typ: t, Elems: entries})
	}
}

// disarm replaces pointers where they stand, the folded ones by a function that does nothing.
func (r *rewriter) disarm(init ir.Value, changes replacements) ir.Value {
	entries := slices.Clone(ir.Elements(init))
	for i, entry := range entries {
		function, changed := changes[i]
		if !changed || !entry.Type().IsScalar() {
			continue
		}
		if function == nil {
			function = r.addFunction("folded", irtext.Function{Body: emptyBody(), Like: r.exemplar()})
		}
		entries[i] = &ir.Address{Typ: entry.Type(), Base: function}
	}
	if _, ok := init.(*ir.Aggregate); ok {
		return &ir.Aggregate{Typ: init.Type(), Elems: entries}
	}
	return entries[0]
}

func (r *rewriter) dropFromUsedLists(deleted map[*ir.Global]bool) error {
	for _, list := range r.module.Globals {
		if !isUsedList(list) || !slices.ContainsFunc(list.Refs(), func(g *ir.Global) bool { return deleted[g] }) {
			continue
		}
		init, err := list.Init()
		if err != nil {
			return err
		}
		entries := slices.DeleteFunc(slices.Clone(members(init)), func(entry ir.Value) (gone bool) {
			ir.VisitGlobals(entry, func(g *ir.Global) { gone = gone || deleted[g] })
			return gone
		})
		r.setList(list, list.Content.Elem, entries, len(entries) == 0)
	}
	return nil
}
