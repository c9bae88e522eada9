package llirmodule

import (
	"cmp"
	"slices"
	"strconv"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Reader presents an llir module, which may be unfinished and may grow, as a module of ours.
//
// It knows the header of every global, since the models of libraries look through them. It reads a
// header again when the global is first used, and a definition only when that is asked for. So a
// fault in one global matters only to what uses it.
type Reader struct {
	Converter
	Module *ir.Module
	// KeepText gives every instruction its text, which a trace shows.
	KeepText bool

	theirs  *llir.Module
	name    string
	globals map[value.Named]*ir.Global
	entries []entry      // by Global.Index
	awaited []*ir.Global // the declarations that have been used
	unnamed int
}

type entry struct {
	theirs value.Named
	used   bool
}

// NewReader reads m's target and the headers of its globals. The error is an [*ir.Error].
func NewReader(m *llir.Module) (*Reader, error) {
	if m == nil {
		return nil, &ir.Error{Pos: ir.Pos{File: defaultName}, Message: "the module is nil"}
	}
	count := len(m.Globals) + len(m.Funcs)
	r := &Reader{
		theirs: m, name: cmp.Or(m.SourceFilename, defaultName),
		globals: make(map[value.Named]*ir.Global, count), entries: make([]entry, 0, count),
	}
	layout, err := ir.ParseLayout(m.DataLayout)
	if err != nil {
		return nil, &ir.Error{Pos: r.Position(nil), Message: err.Error()}
	}
	r.Module = &ir.Module{Triple: m.TargetTriple, Layout: layout, Loader: r}
	r.Converter = Converter{typeTable: newTypeTable(), module: r.Module, global: r.use}
	r.origins = map[*ir.Type]types.Type{}
	r.findGlobals(true)
	return r, nil
}

// Refresh takes in the globals that have been appended to the module. It returns those that were
// used while they were only declared, and are defined now.
func (r *Reader) Refresh() (defined []*ir.Global) {
	r.findGlobals(false)
	r.awaited = slices.DeleteFunc(r.awaited, func(g *ir.Global) bool {
		if !isDefined(r.entries[g.Index].theirs) || r.reread(g) != nil {
			return false
		}
		defined = append(defined, g)
		return true
	})
	return defined
}

// RefreshConstructors reads again the variables that can list constructors.
func (r *Reader) RefreshConstructors() error {
	r.findGlobals(true)
	for _, theirs := range r.theirs.Globals {
		if theirs != nil && (linkage(theirs.Linkage) == ir.Appending || theirs.Section != "") {
			if err := r.reread(r.globals[theirs]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Reader) reread(g *ir.Global) (err error) {
	defer r.catch(&err, g)
	r.readHeader(g, r.entries[g.Index].theirs)
	g.Unload()
	return nil
}

// Lookup returns the global of a name, ready for use, or nil.
func (r *Reader) Lookup(name string) (g *ir.Global, err error) {
	if r.Module.Lookup(name) == nil {
		r.findGlobals(true)
	}
	if g = r.Module.Lookup(name); g == nil {
		return nil, nil
	}
	defer r.catch(&err, g)
	return r.use(r.entries[g.Index].theirs), nil
}

// findGlobals adds the globals that are new. Unless it is to look everywhere, it looks only at the
// end of each list, which takes no time when nothing has changed.
func (r *Reader) findGlobals(everywhere bool) {
	var found []value.Named
	found = appendNew(found, r, r.theirs.Globals, everywhere)
	found = appendNew(found, r, r.theirs.Funcs, everywhere)
	found = appendNew(found, r, r.theirs.Aliases, everywhere)
	found = appendNew(found, r, r.theirs.IFuncs, everywhere)
	if len(found) == 0 {
		return
	}
	provisional := newTypeTable() // these types may be unfinished, so they are not remembered
	globals := make([]ir.Global, len(found))
	for i, theirs := range found {
		r.skim(r.add(&globals[i], theirs), provisional)
	}
}

type llirGlobal interface {
	comparable
	value.Named
}

func appendNew[T llirGlobal](found []value.Named, r *Reader, list []T, everywhere bool) []value.Named {
	var none T
	start := len(list)
	for start > 0 && (everywhere || r.globals[list[start-1]] == nil) {
		start--
	}
	for _, theirs := range list[start:] {
		if theirs != none && r.globals[theirs] == nil {
			found = append(found, theirs)
		}
	}
	return found
}

func (r *Reader) add(g *ir.Global, theirs value.Named) *ir.Global {
	switch theirs := theirs.(type) {
	case *llir.Global:
		g.Name = theirs.GlobalName
	case *llir.Func:
		g.Name = theirs.GlobalName
	case *llir.Alias:
		g.Name = theirs.GlobalName
	case *llir.IFunc:
		g.Name = theirs.GlobalName
	}
	if g.Unnamed = g.Name == ""; g.Unnamed {
		g.Name = strconv.Itoa(r.unnamed)
		r.unnamed++
	}
	r.globals[theirs], r.entries = g, append(r.entries, entry{theirs: theirs})
	return r.Module.Add(g)
}

// skim reads a header as far as it can be read. A fault is reported if the global is used.
func (r *Reader) skim(g *ir.Global, table *typeTable) {
	defer func() {
		if recover() != nil {
			g.Kind, g.Defined, g.Typ, g.Content = ir.Variable, false, ir.Ptr, ir.I8
		}
	}()
	table.readHeader(g, r.entries[g.Index].theirs)
}

func (r *Reader) use(theirs value.Named) *ir.Global {
	g := r.globals[theirs]
	if g == nil {
		if r.findGlobals(true); r.globals[theirs] == nil {
			fail("%s is not in the module", theirs.Ident())
		}
		g = r.globals[theirs]
	}
	if e := &r.entries[g.Index]; !e.used {
		r.readHeader(g, theirs)
		if e.used = true; !g.Defined {
			r.awaited = append(r.awaited, g)
		}
	}
	return g
}

// Body reads and checks the code of a defined function.
func (r *Reader) Body(g *ir.Global) (body *ir.Body, err error) {
	defer r.catch(&err, g)
	function := r.entries[g.Index].theirs.(*llir.Func)
	if r.readHeader(r.use(function), function); !g.Defined {
		fail("it has no body")
	}
	if function.Personality != nil {
		g.Personality = r.constant(function.Personality, 0)
	}
	if body = r.readBody(g, function); r.KeepText {
		spell(function, body)
	}
	return body, nil
}

// Init reads a variable's initializer, an alias's target or an ifunc's resolver.
func (r *Reader) Init(g *ir.Global) (_ ir.Value, err error) {
	defer r.catch(&err, g)
	var init constant.Constant
	want := r.use(r.entries[g.Index].theirs).Typ
	switch theirs := r.entries[g.Index].theirs.(type) {
	case *llir.Global:
		init, want = theirs.Init, g.Content
	case *llir.Alias:
		init = theirs.Aliasee
	case *llir.IFunc:
		init = theirs.Resolver
	}
	v := r.constant(init, 0)
	checkType(v.Type(), want)
	return v, nil
}

// Refs returns the globals that a definition names, each once, or none if it cannot be read.
func (r *Reader) Refs(g *ir.Global) (refs []*ir.Global) {
	seen := map[*ir.Global]bool{}
	visit := func(ref *ir.Global) {
		if !seen[ref] {
			seen[ref], refs = true, append(refs, ref)
		}
	}
	if g.Kind != ir.Function {
		if init, err := r.Init(g); err == nil {
			ir.VisitGlobals(init, visit)
		}
	} else if body, err := r.Body(g); err == nil {
		for _, b := range body.Blocks {
			for _, in := range b.Insts {
				ir.VisitGlobals(&ir.Expr{Inst: in}, visit)
			}
		}
	}
	return refs
}

// Position returns the module's name alone, since there is no text to count lines in.
func (r *Reader) Position(*ir.Inst) ir.Pos { return ir.Pos{File: r.name} }
