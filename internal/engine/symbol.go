package engine

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine/runstate"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A symbol is what the machine knows of one global.
type symbol struct {
	global     *ir.Global
	definition *ir.Global // whose body or initializer is sure to be the one used, or nil
	model      *Model
	quick      *runstate.Quick // the model's, once it is needed
	object     *memory.Object
	fn         *runstate.Function
	address    Value
	resolving  bool
}

// A Label is the Owner of the object that stands for a block's address.
type Label struct {
	Func *ir.Global
	Name string
}

// Canonical returns the module's own global for a library's reference to it.
func (m *storage) Canonical(g *ir.Global) *ir.Global {
	if g.Module == m.Module || g.Linkage.IsLocal() {
		return g
	}
	if own := m.Module.Lookup(g.Name); own != nil && !own.Linkage.IsLocal() {
		return own
	}
	if _, ok := m.foreign[g.Name]; !ok {
		m.foreign[g.Name] = g
	}
	return m.foreign[g.Name]
}

// Declare returns the global of a name, making up a declaration if the module has none.
// content is its type: a function type, or that of a variable.
func (m *storage) Declare(name string, content *ir.Type) *ir.Global {
	if own := m.Module.Lookup(name); own != nil && !own.Linkage.IsLocal() {
		return own
	}
	if made, ok := m.foreign[name]; ok {
		return made
	}
	g := &ir.Global{Name: name, Content: content, Typ: m.Module.PointerTo(content, 0)}
	if content.Kind == ir.FuncKind {
		g.Kind, g.Typ = ir.Function, m.Module.PointerTo(content, m.Layout.ProgramSpace)
	}
	return m.Canonical(g)
}

func (m *storage) symbol(g *ir.Global) *symbol {
	if s := m.symbols.Get(g); s != nil {
		return s
	}
	if canonical := m.Canonical(g); canonical != g {
		m.symbols.Set(g, m.symbol(canonical))
		return m.symbols.Get(g)
	}
	s := &symbol{global: g, definition: m.definitionOf(g)}
	if (!g.Defined || g.Module != m.Module) && !g.Linkage.IsLocal() && m.Config.Models != nil {
		s.model = m.Config.Models(g)
	} else if g.Kind == ir.Function && m.Config.Models != nil {
		if model := m.Config.Models(g); model != nil && model.Replaces {
			s.model, s.definition = model, nil
		}
	}
	m.symbols.Set(g, s)
	return s
}

func (m *storage) definitionOf(g *ir.Global) *ir.Global {
	switch {
	case g.Kind == ir.IFunc || g.IsInterposable() && !m.isClosed():
		return nil
	case g.Defined:
		return g
	}
	for _, library := range m.Config.Libraries {
		d := library.Lookup(g.Name)
		if d != nil && d.Defined && !d.Linkage.IsLocal() && !d.IsInterposable() && (d.Kind == ir.Function || d.Constant) {
			return d
		}
	}
	return nil
}

// ModelOf returns the model of a declared symbol, or nil. site, if not nil, is a call to it.
func (m *storage) ModelOf(g *ir.Global, site *ir.Inst) *Model {
	s := m.symbol(g)
	if s.model == nil || s.model.Supplied || !g.Attrs.NoBuiltin && (site == nil || site.Call == nil || !site.Call.Attrs.NoBuiltin) {
		return s.model
	}
	switch g.Name {
	case "memcpy", "memmove", "memset", "memcmp": // compilers call these even in freestanding code
		return s.model
	}
	// nobuiltin speaks of the C library's names. Clang puts it on every operator new as well.
	for _, reserved := range []string{"llvm.", "_Z", "__cxa_", "__dynamic_cast"} {
		if strings.HasPrefix(g.Name, reserved) || m.Config.Process {
			return s.model
		}
	}
	return nil
}

// HasBody reports whether the code that a call to g runs is known.
func (m *storage) HasBody(g *ir.Global) bool { return m.symbol(g).definition != nil }

// Object returns the object of a global. Its Owner is the global.
func (m *storage) Object(g *ir.Global) *memory.Object {
	s := m.symbol(g)
	if s.object != nil {
		return s.object
	}
	if g = s.global; g.Kind != ir.Variable {
		align := max(g.Align, 1)
		if m.Layout.PointerSize() < 8 { // Thumb sets an address's low bit; wasm and AVR use indices
			align = 1
		}
		s.object = m.Memory.Declare(0, align, memory.Shared, g, nil)
		return s.object
	}
	size := m.Layout.Size(g.Content)
	if s.definition != nil {
		size = m.Layout.Size(s.definition.Content)
	} else if s.model != nil && s.model.Size != 0 {
		size = s.model.Size
	}
	access, _ := m.firstAccess(s)
	s.object = m.Memory.Declare(size, m.Layout.GlobalAlign(g), access, g, func(o *memory.Object) error {
		return m.initialize(s, o)
	})
	return s.object
}

// firstAccess decides whether a variable's initializer may be read and rewritten, and if not, why.
func (m *storage) firstAccess(s *symbol) (memory.Access, Reason) {
	g, d := s.global, s.definition
	switch {
	case d == nil && s.model != nil && s.model.Eval != nil && m.Config.Process:
		return memory.Open, ExternalVariable
	case d == nil && s.model != nil && s.model.Eval != nil:
		return memory.Fixed, ExternalVariable
	case d == nil && g.Defined:
		return memory.Shared, Interposable
	case d == nil:
		return memory.Shared, ExternalVariable
	case m.Config.Process && !d.Constant:
		return memory.Open, SharedState
	case d.ExternallyInitialized && !m.Config.Process:
		return memory.Shared, ExternalVariable
	case d.Constant:
		return memory.ReadOnly, SharedState
	case d.ThreadLocal:
		return memory.Shared, ThreadLocal
	case d.Module != m.Module || d.Linkage == ir.Appending:
		return memory.Shared, ExternalVariable
	case d.Linkage == ir.AvailableExternally: // a true copy of the initializer, which is emitted elsewhere
		return memory.Fixed, ExternalVariable
	case (d.Linkage.IsODR() || d.Comdat != "" && !d.Linkage.IsLocal()) && !m.isClosed():
		return memory.Shared, Interposable
	case d.Attrs.Strings["bss-section"] != "" || d.Attrs.Strings["data-section"] != "":
		return memory.Shared, SpecialSection // under #pragma clang section, its contents choose its section
	}
	return m.sectionAccess(d.Section), SpecialSection
}

// sectionAccess allows a rewrite only where the contents are sure to be loaded from the file.
func (m *storage) sectionAccess(section string) memory.Access {
	within := func(stems ...string) bool {
		for _, stem := range stems {
			if section == stem || strings.HasPrefix(section, stem+".") {
				return true
			}
		}
		return false
	}
	hosted := strings.Contains(m.Module.Triple, "linux") || m.Module.Triple == ""
	switch {
	case section == "" || within(".data", ".sdata", ".ldata", "__DATA,__data"):
		return memory.Open
	case within(".bss", ".sbss", ".lbss", "__DATA,__bss"):
		return memory.Fixed
	case hosted && !strings.ContainsAny(section, ".,$") && !strings.Contains(section, "noinit"):
		return memory.Open
	}
	return memory.Shared
}

// Address returns a pointer to a global, through any aliases that the linker cannot replace.
func (m *storage) Address(g *ir.Global) (Value, error) {
	s := m.symbol(g)
	if !s.address.IsNull() {
		return s.address, nil
	}
	var err error
	switch g = s.global; {
	case g.Kind == ir.Alias && s.definition != nil:
		s.address, err = m.resolveAlias(s)
	case g.Linkage != ir.ExternWeak || s.definition != nil:
		s.address = m.Object(g).Pointer()
	case !m.Config.Process:
		// It may be null, so it must not take the paths that a pointer takes.
		s.address = m.derive(Derivation{Width: m.Layout.Bits(g.Typ), Terms: terms{{m.Object(g).Pointer().Tag, 1}}}, 0)
	case s.model != nil:
		s.address = m.Object(g).Pointer()
	}
	return s.address, err
}

func (m *storage) resolveAlias(s *symbol) (Value, error) {
	if s.resolving {
		return Value{}, Refuse(Unsupported, "@%s is an alias of itself", s.global.Name)
	}
	s.resolving = true
	defer func() { s.resolving = false }()
	target, err := s.definition.Init()
	if err != nil {
		return Value{}, err
	}
	words, err := m.Constant(nil, target)
	if err != nil {
		return Value{}, err
	}
	if g := m.GlobalAt(words[0]); s.global.Linkage.IsODR() && g != nil && g.Kind == ir.Variable && !g.Constant && !m.isClosed() {
		return m.Object(s.global).Pointer(), nil // another module's copy may win
	}
	return words[0], nil
}

func (m *storage) labelAddress(label Label) Value {
	if _, ok := m.labels[label]; !ok {
		m.labels[label] = m.Memory.Declare(0, 1, memory.Shared, label, nil)
	}
	return m.labels[label].Pointer()
}

// ErrnoFunction names the function that returns errno's address on the target, or is empty.
func ErrnoFunction(module *ir.Module) string {
	for _, name := range []string{"__errno_location", "__error", "_errno", "__errno"} {
		if g := module.Lookup(name); g != nil && g.Kind == ir.Function {
			if g.Defined {
				return ""
			}
			return name
		}
	}
	switch triple := module.Triple; {
	case strings.Contains(triple, "android"):
		return "__errno"
	case strings.Contains(triple, "linux"), triple == "":
		return "__errno_location"
	case strings.Contains(triple, "apple"), strings.Contains(triple, "freebsd"):
		return "__error"
	}
	return ""
}

// ErrnoOwner is the Owner of [Machine.Errno].
type ErrnoOwner struct{}

// Errno returns the object that holds errno. It starts as zero.
func (m *storage) Errno() *memory.Object {
	if m.errno == nil {
		m.errno = m.Memory.Declare(4, 4, memory.Open, ErrnoOwner{}, nil)
	}
	return m.errno
}

// Objects calls visit with each object whose address went into v.
func (m *storage) Objects(v Value, visit func(memory.Tag)) {
	switch v.Kind() {
	case memory.Pointer:
		visit(v.Tag)
	case memory.Mixed:
		for _, piece := range m.Memory.Pieces(v, 8) {
			m.Objects(piece.Of, visit)
		}
	case memory.Derived:
		d := m.Derivation(v)
		for _, tag := range [...]memory.Tag{d.Terms[0].Object, d.Terms[1].Object, d.Terms[2].Object} {
			m.Objects(Value{Tag: tag}, visit)
		}
		ir.VisitGlobals(d.Constant, func(g *ir.Global) { visit(m.Object(g).Pointer().Tag) })
	}
}
