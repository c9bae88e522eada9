package llirmodule

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/llir/llvm/asm"
	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/report"
)

// defaultName stands for a module that has no source file name.
const defaultName = "module"

// Print returns m as LLVM assembly, and a name for it. An incomplete module, such as one with a block
// that has no terminator, is a [*report.InputError].
func Print(m *llir.Module) (name string, text []byte, err error) {
	name = defaultName
	defer func() {
		if r := recover(); r != nil { // llir's way of reporting it
			err = &report.InputError{Position: report.Position{File: name}, Message: fmt.Sprint(r)}
		}
	}()
	name = cmp.Or(m.SourceFilename, name)
	withNumbers(m, func() { text = assembly(m) })
	return name, text, nil
}

// assembly ends the text with a comment, since an empty module is valid but an empty file is not.
func assembly(m *llir.Module) []byte { return []byte(m.String() + "; end\n") }

// Graft edits m so that it means what folded means, which must be the result of folding what [Print]
// gives. If it fails, m is unchanged.
func Graft(m *llir.Module, folded []byte) (err error) {
	var taken []any
	withNumbers(m, func() { taken, err = graftNumbered(m, folded) })
	unnumber(taken)
	return err
}

// graftNumbered returns the entities of the donor whose contents are now m's.
func graftNumbered(m *llir.Module, folded []byte) ([]any, error) {
	d, err := compare(assembly(m), folded)
	if d == nil {
		return nil, err
	}
	donor, err := d.parse()
	if err != nil {
		return nil, err
	}
	g := &graft{difference: d, links: links{}}
	pair(g, m.Globals, donor.Globals, (*llir.Global).Ident, g.variable)
	pair(g, m.Funcs, donor.Funcs, (*llir.Func).Ident, g.function)
	pair(g, m.Aliases, donor.Aliases, (*llir.Alias).Ident, g.alias)
	pair(g, m.IFuncs, donor.IFuncs, (*llir.IFunc).Ident, g.ifunc)
	typeDefs := pair(g, m.TypeDefs, donor.TypeDefs, types.Type.Name, nil)
	comdats := pair(g, m.ComdatDefs, donor.ComdatDefs, (*llir.ComdatDef).String, nil)
	groups := pair(g, m.AttrGroupDefs, donor.AttrGroupDefs, (*llir.AttrGroupDef).String, nil)
	nodes := pair(g, m.MetadataDefs, donor.MetadataDefs, metadata.Definition.Ident, g.node)
	named := g.namedMetadata(m, donor)

	// Nothing fails from here on.
	g.links[donor] = m
	g.links.apply(g.taken)
	for _, change := range g.changes {
		change()
	}
	m.Globals, m.Funcs = linked(g.links, donor.Globals), linked(g.links, donor.Funcs)
	m.Aliases, m.IFuncs = linked(g.links, donor.Aliases), linked(g.links, donor.IFuncs)
	m.TypeDefs, m.ComdatDefs, m.AttrGroupDefs, m.MetadataDefs = typeDefs, comdats, groups, nodes
	m.NamedMetadataDefs, m.UseListOrders, m.UseListOrderBBs = named, nil, nil
	if d.changed[moduleAsm] {
		m.ModuleAsms = donor.ModuleAsms
	}
	return g.taken, nil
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

// replace returns the change that gives old all of fresh's contents, if its definition has changed.
// It goes by exclusion, so that no attribute can be forgotten.
func (g *graft) replace(key string, old, fresh any, except ...string) func() {
	if !g.changed[key] {
		return nil
	}
	return func() {
		to, from := reflect.ValueOf(old).Elem(), reflect.ValueOf(fresh).Elem()
		for i := range to.NumField() {
			if field := to.Type().Field(i); field.IsExported() && !slices.Contains(except, field.Name) {
				to.Field(i).Set(from.Field(i))
			}
		}
	}
}

func (g *graft) variable(old, fresh *llir.Global) func() { return g.replace(old.Ident(), old, fresh) }
func (g *graft) alias(old, fresh *llir.Alias) func()     { return g.replace(old.Ident(), old, fresh) }
func (g *graft) ifunc(old, fresh *llir.IFunc) func()     { return g.replace(old.Ident(), old, fresh) }

// function keeps the parameters, which the owner may hold, but not what is said of them.
func (g *graft) function(old, fresh *llir.Func) func() {
	if len(old.Params) != len(fresh.Params) { // a declaration whose parameters only its type lists
		return g.replace(old.Ident(), old, fresh)
	}
	except := []string{"Params", "Sig", "Typ"}
	if g.sameBody[old.Ident()] {
		except = append(except, "Blocks")
	}
	change := g.replace(old.Ident(), old, fresh, except...)
	if change == nil {
		return nil
	}
	for i, param := range fresh.Params {
		g.links[param] = old.Params[i]
	}
	params := slices.Clone(fresh.Params) // before the links replace them
	for _, param := range params {
		g.taken = append(g.taken, &param.Attrs)
	}
	return func() {
		change()
		for i, param := range params {
			old.Params[i].LocalIdent, old.Params[i].Attrs = param.LocalIdent, param.Attrs
		}
	}
}

func (g *graft) node(old, fresh metadata.Definition) func() {
	if reflect.TypeOf(old) != reflect.TypeOf(fresh) {
		return nil
	}
	return g.replace(old.Ident(), old, fresh)
}

func (g *graft) namedMetadata(m, donor *llir.Module) map[string]*metadata.NamedDef {
	key := func(def *metadata.NamedDef) string { return def.Ident() }
	sorted := func(defs map[string]*metadata.NamedDef) []*metadata.NamedDef {
		return slices.SortedFunc(maps.Values(defs), func(a, b *metadata.NamedDef) int { return cmp.Compare(a.Name, b.Name) })
	}
	update := func(old, fresh *metadata.NamedDef) func() { return g.replace(key(old), old, fresh) }
	named := map[string]*metadata.NamedDef{}
	for _, def := range pair(g, sorted(m.NamedMetadataDefs), sorted(donor.NamedMetadataDefs), key, update) {
		named[def.Name] = def
	}
	return named
}
