// Package lower translates Go's SSA form into the engine's IR, a function at a time, on demand.
//
// Values have gc's sizes and layout, so the memory that a run leaves is the data of the program.
// An interface is a [Descriptor] and a data word, a function value points to its code and its
// captures, and every function takes that pointer first. What gc leaves to its runtime is a call
// to an [Intrinsic]. A call of panic throws an exception, and any other panic is refused.
package lower

import (
	"fmt"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
)

// A Meaning is what an IR global stands for. It is one of the types below, or an [Intrinsic].
type Meaning interface{ meaning() }

type (
	// A Variable is a package-level variable.
	Variable struct{ *types.Var }
	// A Literal is an unnamed object in the static value of a variable.
	Literal struct {
		Owner *types.Var
		Type  types.Type
		// Path has the offset of each pointer on the way from the variable, as in "/16/0".
		Path string
	}
	// Text is the bytes of a string constant.
	Text string
	// A FileTable is what a variable of type embed.FS points to.
	FileTable struct{ Owner *types.Var }
	// A Descriptor is the first word of an interface value. Interface is nil if it has no methods.
	Descriptor struct{ Type, Interface types.Type }
	// Unknown stands for a part of a type's descriptor that only the executable has.
	Unknown struct {
		Type   types.Type
		offset int64
	}
	// SmallNumbers is the runtime's [gc.SmallNumbers].
	SmallNumbers struct{}
	// Code is a function.
	Code struct{ *ssa.Function }
	// A FuncValue is what a function value without captures points to.
	FuncValue struct{ *ssa.Function }
	// ZeroBase is the address of every allocation of no bytes.
	ZeroBase struct{}

	// zeroValue is the zero value of a boxed type of this size.
	zeroValue int64
	// An invoker is a method that takes an interface's data word as its receiver.
	invoker struct{ method *ssa.Function }
	// A deferred function makes the call of a defer statement from its record.
	deferred struct{ *ssa.Defer }
	// An equalValue is the function value in a descriptor that compares two values, and equalCode its code.
	equalValue struct{ t types.Type }
	equalCode  equalValue
)

func (Variable) meaning()     {}
func (Literal) meaning()      {}
func (FileTable) meaning()    {}
func (Text) meaning()         {}
func (Descriptor) meaning()   {}
func (Code) meaning()         {}
func (FuncValue) meaning()    {}
func (ZeroBase) meaning()     {}
func (Intrinsic) meaning()    {}
func (zeroValue) meaning()    {}
func (invoker) meaning()      {}
func (deferred) meaning()     {}
func (equalValue) meaning()   {}
func (equalCode) meaning()    {}
func (Unknown) meaning()      {}
func (SmallNumbers) meaning() {}

// A Module is the IR of a program. It grows as functions are loaded.
type Module struct {
	*ir.Module
	Layout
	Program *source.Program
	// Loaded has the functions that have been translated so far, which is done when one is about to run.
	Loaded []*ssa.Function

	meanings  []Meaning // by [ir.Global.Index]
	globals   map[Meaning]*ir.Global
	literals  map[literalPlace]staticLiteral
	canonical typeutil.Map
	irTypes   map[types.Type]*ir.Type

	word, text, slice, iface *ir.Type
	typeRecord               *types.Struct
}

// New returns an empty module for a program.
func New(p *source.Program) (*Module, error) {
	layout, order := NewLayout(p.Sizes), "e"
	if p.Target.BigEndian() {
		order = "E"
	}
	irLayout, err := ir.ParseLayout(fmt.Sprintf("%s-p:%[2]d:%[2]d-i64:%[2]d-f64:%[2]d", order, layout.Word*8))
	if err != nil {
		return nil, err
	}
	word := ir.Int(int(layout.Word) * 8)
	m := &Module{
		Module: &ir.Module{Layout: irLayout}, Layout: layout, Program: p, typeRecord: gc.TypeRecord(),
		globals:  map[Meaning]*ir.Global{},
		literals: map[literalPlace]staticLiteral{}, irTypes: map[types.Type]*ir.Type{},
		word: word, text: ir.StructOf(ir.Ptr, word), slice: ir.StructOf(ir.Ptr, word, word), iface: ir.StructOf(ir.Ptr, ir.Ptr),
	}
	m.Loader = loader{m}
	return m, nil
}

// Meaning returns what a global stands for, or nil if it is not one of the module's.
func (m *Module) Meaning(g *ir.Global) Meaning {
	if g == nil || g.Module != m.Module {
		return nil
	}
	return m.meanings[g.Index]
}

// Canonical returns one representative of all the types that are identical to t.
func (m *Module) Canonical(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if first := m.canonical.At(t); first != nil {
		return first.(types.Type)
	}
	m.canonical.Set(t, t)
	return t
}

// Describe returns the descriptor of type t in an interface of type iface.
func (m *Module) Describe(t, iface types.Type) Descriptor {
	if iface != nil && iface.Underlying().(*types.Interface).Empty() {
		iface = nil
	}
	return Descriptor{m.Canonical(types.Default(t)), m.Canonical(iface)}
}

// Global returns the global that has a meaning, and creates it if it is new.
func (m *Module) Global(meaning Meaning) *ir.Global {
	if g := m.globals[meaning]; g != nil {
		return g
	}
	g := &ir.Global{Name: "go." + strconv.Itoa(len(m.Globals)), Typ: ir.Ptr, Defined: true, Linkage: ir.Internal}
	switch meaning := meaning.(type) {
	case Variable:
		m.shape(g, m.Size(meaning.Type()), false)
	case Literal:
		m.shape(g, m.Size(meaning.Type), false)
	case Text:
		m.shape(g, int64(len(meaning)), true)
	case FileTable:
		_, names := m.files(meaning)
		m.shape(g, 3*m.Word+int64(len(names))*m.fileEntrySize(), true)
	case zeroValue:
		m.shape(g, int64(meaning), true)
	case FuncValue, ZeroBase, equalValue:
		m.shape(g, m.Word, true)
	case Descriptor:
		if meaning.Interface == nil {
			m.shape(g, m.descriptorSize(meaning.Type), true)
			break
		}
		m.shape(g, m.Word, false)
		g.ExternallyInitialized = true
	case Unknown:
		m.shape(g, m.Word, false)
		g.ExternallyInitialized = true
	case SmallNumbers:
		m.shape(g, 8*gc.SmallNumberCount, true)
	case equalCode:
		g.Kind, g.Content = ir.Function, ir.FuncOf(ir.I8, ir.Ptr, ir.Ptr, ir.Ptr)
	case Code:
		g.Kind, g.Content = ir.Function, m.funcType(meaning.Signature, receiver(meaning.Signature, m.irType)...)
	case invoker:
		g.Kind, g.Content = ir.Function, m.funcType(meaning.method.Signature, ir.Ptr)
	case Gathered:
		g.Kind, g.Content = ir.Function, ir.FuncOf(ir.Ptr, ir.Ptr)
	case deferred:
		g.Kind, g.Content = ir.Function, ir.FuncOf(ir.Void, ir.Ptr)
	case Intrinsic:
		g.Kind, g.Defined, g.Linkage, g.Content = ir.Function, false, ir.External, ir.FuncOf(ir.Void)
	}
	if g.Kind == ir.Function && g.Defined {
		g.Params = make([]ir.ParamAttrs, len(g.Content.Fields))
	}
	m.globals[meaning], m.meanings = g, append(m.meanings, meaning)
	return m.Add(g)
}

// shape leaves the alignment at 1, so that no bit of an address counts as known.
func (m *Module) shape(g *ir.Global, size int64, constant bool) {
	g.Content, g.Constant, g.Align = ir.ArrayOf(uint64(size), ir.I8), constant, 1
}

// Invoker returns the code that a call of an interface's method runs for a dynamic type, or nil.
func (m *Module) Invoker(t types.Type, method *types.Func) *ir.Global {
	fn := m.Program.Method(t, method)
	if fn == nil {
		return nil
	}
	if _, isPointer := t.Underlying().(*types.Pointer); isPointer {
		return m.Global(Code{fn})
	}
	return m.Global(invoker{fn})
}

type loader struct{ *Module }

func (l loader) Body(g *ir.Global) (*ir.Body, error) {
	b := &builder{emitter: newEmitter(l.Module, g.Content), values: map[ssa.Value]ir.Value{}}
	switch meaning := l.Meaning(g).(type) {
	case Code:
		l.Loaded = append(l.Loaded, meaning.Function)
		if b.function(meaning.Function); b.defers != nil {
			g.Personality = l.Global(Intrinsic{Op: Personality})
		}
	case invoker:
		b.invoker(meaning.method)
	case Gathered:
		b.gather(meaning.Function)
	case deferred:
		b.deferredCall(meaning.Defer)
	case equalCode:
		b.equalCode(meaning.t)
	}
	return b.finish(), nil
}

func (l loader) Init(g *ir.Global) (ir.Value, error) {
	d := &data{Module: l.Module, size: int64(g.Content.Len)}
	switch meaning := l.Meaning(g).(type) {
	case Variable:
		d.start(meaning.Var)
		if value := d.pkg.Static[meaning.Var]; value != nil {
			d.put(0, meaning.Type(), value)
		} else if d.pkg.FileSystems[meaning.Var] != nil {
			d.pointer(0, FileTable{meaning.Var})
		}
	case FileTable:
		d.putFileTable(meaning)
	case Literal:
		d.start(meaning.Owner)
		d.path = meaning.Path
		l.literals[literalPlace{meaning.Owner, meaning.Path}].fill(d)
	case Text:
		d.bytes = []byte(meaning)
	case FuncValue:
		d.pointer(0, Code(meaning))
	case equalValue:
		d.pointer(0, equalCode(meaning))
	case Descriptor:
		if meaning.Interface == nil {
			d.putDescriptor(meaning.Type)
		}
	case SmallNumbers:
		for i := range int64(gc.SmallNumberCount) {
			d.integer(8*i, 8, uint64(i))
		}
	}
	return d.constant(), nil
}

func (loader) Refs(*ir.Global) []*ir.Global { return nil }

func (l loader) Position(in *ir.Inst) ir.Pos {
	pos, _ := in.Origin.(token.Pos)
	p := l.Program.Fset.Position(pos)
	return ir.Pos{File: p.Filename, Line: p.Line, Column: p.Column}
}
