// Package llirdoor lets a module of github.com/llir/llvm through the pass, which works on text.
//
// [Print] prints the module, and [Graft] carries the differences of the folded text back. Globals,
// functions and named types keep their identity, as does all that is in an unchanged definition.
package llirdoor

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/llir/llvm/asm"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/report"
)

// Print returns m as LLVM assembly, and a name for it. An incomplete module, such as one with a block
// that has no terminator, is a [*report.InputError].
func Print(m *llir.Module) (name string, text []byte, err error) {
	name = "module"
	defer func() {
		if r := recover(); r != nil { // llir's way of reporting it
			err = &report.InputError{Position: report.Position{File: name}, Message: fmt.Sprint(r)}
		}
	}()
	name = cmp.Or(m.SourceFilename, name)
	return name, assembly(m), nil
}

// assembly ends the text with a comment, since an empty module is valid but an empty file is not.
func assembly(m *llir.Module) []byte { return []byte(m.String() + "; end\n") }

// Graft edits m so that it means what folded means, which must be the result of folding what [Print]
// gives. If it fails, m is unchanged.
func Graft(m *llir.Module, folded []byte) error {
	d, err := compare(assembly(m), folded)
	if d == nil {
		return err
	}
	donor, err := d.parse()
	if err != nil {
		return err
	}
	g := &graft{difference: d, links: links{}}
	globals := pair(g, m.Globals, donor.Globals, (*llir.Global).Ident, g.variable)
	funcs := pair(g, m.Funcs, donor.Funcs, (*llir.Func).Ident, g.function)
	aliases := pair(g, m.Aliases, donor.Aliases, (*llir.Alias).Ident, g.alias)
	ifuncs := pair(g, m.IFuncs, donor.IFuncs, (*llir.IFunc).Ident, nil)
	typeDefs := pair(g, m.TypeDefs, donor.TypeDefs, types.Type.Name, nil)
	comdats := pair(g, m.ComdatDefs, donor.ComdatDefs, (*llir.ComdatDef).String, nil)
	groups := pair(g, m.AttrGroupDefs, donor.AttrGroupDefs, (*llir.AttrGroupDef).String, nil)
	nodes := pair(g, m.MetadataDefs, donor.MetadataDefs, metadata.Definition.Ident, g.node)

	// Nothing fails from here on.
	g.links[donor] = m
	g.links.apply(g.taken)
	for _, change := range g.changes {
		change()
	}
	m.Globals, m.Funcs, m.Aliases, m.IFuncs = globals, funcs, aliases, ifuncs
	m.TypeDefs, m.ComdatDefs, m.AttrGroupDefs, m.MetadataDefs = typeDefs, comdats, groups, nodes
	m.UseListOrders, m.UseListOrderBBs = nil, nil
	return nil
}

// parse reads the changed definitions with llir's parser.
func (d *difference) parse() (donor *llir.Module, err error) {
	defer func() {
		// llir reports some of what it cannot represent by a panic.
		if r := recover(); r != nil {
			err = fmt.Errorf("llir cannot represent the folded module: %v", r)
		}
	}()
	skeleton, err := d.skeleton()
	if err != nil {
		return nil, err
	}
	if donor, err = asm.ParseBytes(foldedName, skeleton); err != nil {
		return nil, fmt.Errorf("llir cannot read the folded module: %w", err)
	}
	for _, g := range donor.Globals {
		if init := d.inits[g.Ident()]; init != nil {
			g.Init = restoreNumbers(d.after.Module.Layout, g.Init, init)
		}
	}
	return donor, nil
}

// A graft collects what the donor, a freshly parsed module, gives to the caller's.
type graft struct {
	*difference
	links   links
	taken   []any // the donor's objects whose contents end up in the module
	changes []func()
}

// pair matches the donor's entities with the module's by key. It returns the module's surviving
// entities, in their order, and then the new ones. update returns the change, if any, that gives
// an old entity the contents of its match.
func pair[T comparable](g *graft, olds, donors []T, key func(T) string, update func(old, fresh T) func()) []T {
	byKey := make(map[string]T, len(olds))
	for _, old := range olds {
		byKey[key(old)] = old
	}
	var added []T
	survives := make(map[T]bool, len(olds))
	for _, fresh := range donors {
		old, ok := byKey[key(fresh)]
		if !ok {
			added, g.taken = append(added, fresh), append(g.taken, fresh)
			continue
		}
		survives[old], g.links[fresh] = true, old
		if update == nil {
			continue
		}
		if change := update(old, fresh); change != nil {
			g.taken, g.changes = append(g.taken, fresh), append(g.changes, change)
		}
	}
	return append(slices.DeleteFunc(slices.Clone(olds), func(old T) bool { return !survives[old] }), added...)
}

func (g *graft) variable(old, fresh *llir.Global) func() {
	if !g.changed[old.Ident()] {
		return nil
	}
	return func() {
		old.ContentType, old.Typ, old.Init = fresh.ContentType, fresh.Typ, fresh.Init
		old.Immutable, old.Align, old.Linkage = fresh.Immutable, fresh.Align, fresh.Linkage
	}
}

func (g *graft) alias(old, fresh *llir.Alias) func() {
	if !g.changed[old.Ident()] {
		return nil
	}
	return func() { old.Aliasee = fresh.Aliasee }
}

func (g *graft) function(old, fresh *llir.Func) func() {
	if !g.changed[old.Ident()] {
		return nil
	}
	if len(old.Blocks) == 0 {
		// A declaration has become an allocator hook.
		return func() {
			old.Linkage, old.Visibility, old.FuncAttrs, old.Metadata = fresh.Linkage, fresh.Visibility, fresh.FuncAttrs, nil
			old.Params, old.Blocks = fresh.Params, fresh.Blocks
		}
	}
	for i, param := range fresh.Params {
		g.links[param] = old.Params[i]
	}
	return func() { old.Blocks, old.Personality, old.UseListOrders = fresh.Blocks, fresh.Personality, nil }
}

// node follows a variable that has a new type, and so a cast wherever metadata names it.
func (g *graft) node(old, fresh metadata.Definition) func() {
	text := fresh.LLString()
	if !strings.Contains(text, "bitcast") || text == old.LLString() || reflect.TypeOf(old) != reflect.TypeOf(fresh) {
		return nil
	}
	return func() { reflect.ValueOf(old).Elem().Set(reflect.ValueOf(fresh).Elem()) }
}
