package ir

import (
	"fmt"
	"strings"
)

// A Module is a set of globals for one target.
type Module struct {
	Triple        string
	Layout        *Layout
	TypedPointers bool      // the dialect of LLVM 14 and earlier, with i8* for ptr
	Asm           string    // module-level assembly, unescaped
	Interposition bool      // -fsemantic-interposition: another shared object may replace a definition with a different one
	Globals       []*Global // in the order of definition
	Loader        Loader
	// AdjustBody, if not nil, may change each body as it is loaded.
	AdjustBody func(*Global, *Body)
	byName     map[string]*Global
}

// A Loader supplies the parts of a module that are read on first use.
type Loader interface {
	// Body returns the code of a defined function.
	Body(*Global) (*Body, error)
	// Init returns a defined variable's initializer, an alias's target or an ifunc's resolver.
	Init(*Global) (Value, error)
	// Refs returns the globals that a definition names, each once, without loading it.
	Refs(*Global) []*Global
	// Position returns where an instruction is in the input.
	Position(*Inst) Pos
}

// Add appends g to the module and returns it.
func (m *Module) Add(g *Global) *Global {
	if m.byName == nil {
		m.byName = map[string]*Global{}
	}
	g.Module, g.Index = m, len(m.Globals)
	m.Globals = append(m.Globals, g)
	m.byName[g.Name] = g
	return g
}

// Lookup returns the global of a name, or nil.
func (m *Module) Lookup(name string) *Global { return m.byName[name] }

// PointerTo returns the type of a pointer to elem in the module's dialect.
func (m *Module) PointerTo(elem *Type, addrSpace int) *Type {
	switch {
	case m.TypedPointers:
		return &Type{Kind: PointerKind, Elem: elem, AddrSpace: addrSpace}
	case addrSpace == 0:
		return Ptr
	}
	return &Type{Kind: PointerKind, AddrSpace: addrSpace}
}

// Arch returns the first part of the target triple.
func (m *Module) Arch() string {
	arch, _, _ := strings.Cut(m.Triple, "-")
	return arch
}

// A GlobalKind is the class of a [Global].
type GlobalKind uint8

// The classes of global.
const (
	Variable GlobalKind = iota
	Function
	Alias
	IFunc
)

// A Linkage is LLVM's linkage keyword; the empty string is external.
type Linkage string

// The linkages.
const (
	External            Linkage = ""
	Private             Linkage = "private"
	Internal            Linkage = "internal"
	AvailableExternally Linkage = "available_externally"
	LinkOnce            Linkage = "linkonce"
	LinkOnceODR         Linkage = "linkonce_odr"
	WeakAny             Linkage = "weak"
	WeakODR             Linkage = "weak_odr"
	Common              Linkage = "common"
	Appending           Linkage = "appending"
	ExternWeak          Linkage = "extern_weak"
)

// IsLocal reports whether no other module can name the symbol.
func (l Linkage) IsLocal() bool { return l == Private || l == Internal }

// IsODR reports whether the linker may take another module's equivalent definition.
func (l Linkage) IsODR() bool { return l == LinkOnceODR || l == WeakODR || l == AvailableExternally }

// IsInterposable reports whether the linker may take a different definition.
func (l Linkage) IsInterposable() bool {
	return l == LinkOnce || l == WeakAny || l == Common || l == ExternWeak
}

// A Global is a variable, function, alias or ifunc. As an operand it stands for its address.
type Global struct {
	Name    string // unescaped, without @
	Unnamed bool   // Name is a slot number, as in @0
	Kind    GlobalKind
	Linkage Linkage
	Defined bool
	Typ     *Type // of the address
	Content *Type // of the variable, or the function type
	Align   uint64
	Section string
	Comdat  string
	// Serial, if not 0, is a small number that few other made-up globals have. It makes a [Table] quicker.
	Serial int

	Constant              bool
	ThreadLocal           bool
	ExternallyInitialized bool
	Shielded              bool // it is ExternallyInitialized only because a fold hid its initializer from LLVM
	UnnamedAddr           bool // unnamed_addr: the linker may merge it with an equal one
	DLLImport             bool
	DSOLocal              bool // dso_local, hidden or protected: the loader binds no other definition in its place

	Attrs       FuncAttrs
	Params      []ParamAttrs
	Personality Value // nil if the function has none
	ForeignABI  bool  // names a calling convention that may be another system's
	Unusual     bool  // does more than its body says: it has prefix or prologue data, a gc strategy, tracing hooks or shadow memory

	Module *Module // nil for a global that the pass made up and has not added yet
	Index  int

	body *Body
	init Value
}

// Type returns the type of the global's address.
func (g *Global) Type() *Type { return g.Typ }

// IsPreemptible reports whether the loader may bind g's name to another shared object's definition.
func (g *Global) IsPreemptible() bool { return !g.DSOLocal && !g.Linkage.IsLocal() }

// IsInterposable reports whether the linker or the loader may take a definition that behaves differently.
func (g *Global) IsInterposable() bool {
	return g.Linkage.IsInterposable() || g.Module != nil && g.Module.Interposition && g.Defined && g.Linkage == External && !g.DSOLocal
}

// Body returns the code of a defined function.
func (g *Global) Body() (body *Body, err error) {
	if g.body == nil {
		if g.body, err = g.Module.Loader.Body(g); err == nil && g.Module.AdjustBody != nil {
			g.Module.AdjustBody(g, g.body)
		}
	}
	return g.body, err
}

// Init returns a defined variable's initializer, an alias's target or an ifunc's resolver.
func (g *Global) Init() (init Value, err error) {
	if g.init == nil {
		g.init, err = g.Module.Loader.Init(g)
	}
	return g.init, err
}

// Unload frees the body or the initializer, which the loader reads again if it is asked for.
func (g *Global) Unload() { g.body, g.init = nil, nil }

// Refs returns the globals that g's definition names in the input.
func (g *Global) Refs() []*Global {
	if !g.Defined || g.Module == nil || g.Module.Loader == nil {
		return nil
	}
	return g.Module.Loader.Refs(g)
}

// A Pos is a place in a file. Lines and columns count from 1; 0 is unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// An Error reports input that is not valid IR, or is past a stated limit.
type Error struct {
	Pos     Pos
	Message string
}

func (e *Error) Error() string { return e.Pos.String() + ": " + e.Message }
