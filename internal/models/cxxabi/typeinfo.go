package cxxabi

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A typeInfo is a std::type_info. Those of the library are known by name; the module's are read.
type typeInfo struct {
	c      *engine.Call
	name   string     // the mangled type
	global *ir.Global // nil for a library type that the module need not declare
}

const (
	abiTablePrefix = "_ZTVN10__cxxabiv1"
	voidType       = "v"
	nullptrType    = "Dn"
	cvQualifiers   = 7 // const, volatile and restrict, among a pointer type's flags
)

func typeAt(c *engine.Call, p engine.Value) typeInfo {
	g, ok := c.Object(p).Owner.(*ir.Global)
	if !ok || p.Bits != 0 || !strings.HasPrefix(g.Name, "_ZTI") {
		c.Refuse(engine.Unsupported, "@%s is given something other than type information", c.Func.Name)
	}
	name, _, _ := strings.Cut(g.Name[len("_ZTI"):], ".") // a linker renames local symbols that clash
	return typeInfo{c, name, g}
}

func (t typeInfo) is(u typeInfo) bool {
	if t.name == u.name && t.global != u.global && t.global != nil && u.global != nil {
		t.c.Refuse(engine.Unsupported, "two types are named %s, and libraries differ on whether they are one", t.name)
	}
	return t.name == u.name
}

func (t typeInfo) isPointer() bool       { return strings.HasPrefix(t.name, "P") }
func (t typeInfo) isMemberPointer() bool { return strings.HasPrefix(t.name, "M") }
func (t typeInfo) isFunction() bool {
	return strings.HasPrefix(t.name, "F") || strings.HasPrefix(t.name, "DoF")
}

// isBuiltin reports whether the library has the type's information: it is fundamental, or a
// pointer to a fundamental type.
func isBuiltin(name string) bool {
	if pointee, ok := strings.CutPrefix(name, "P"); ok {
		name = strings.TrimPrefix(pointee, "K")
	}
	return len(name) == 1 && 'a' <= name[0] && name[0] <= 'y' || len(name) == 2 && name[0] == 'D'
}

// field returns the address of a word of the module's own type information.
func (t typeInfo) field(i uint64) engine.Value {
	return t.c.Symbol(t.global.Name, t.global.Content).Add(i * t.c.PointerSize())
}

// address returns where the type information is.
func (t typeInfo) address() engine.Value { return t.c.Symbol("_ZTI"+t.name, PointerType(t.c)) }

func (t typeInfo) pointee() (pointee typeInfo, flags uint64) {
	if !isBuiltin(t.name) {
		return typeAt(t.c, t.c.LoadPointer(t.field(3))), t.c.LoadUint(t.field(2), 4)
	}
	name, isConst := strings.CutPrefix(t.name[1:], "K")
	if isConst {
		flags = 1
	}
	return typeInfo{c: t.c, name: name}, flags
}

// A base is a direct base class.
type base struct {
	typ             typeInfo
	offset          int64 // in the object, or if virtual of its offset in the virtual table
	virtual, public bool
}

func (t typeInfo) bases() []base {
	c := t.c
	if class := classNamed(t.name); class != nil {
		if class.base == "" {
			return nil
		}
		return []base{{typ: typeInfo{c: c, name: class.parent().mangled()}, public: true}}
	}
	if isBuiltin(t.name) {
		return nil
	}
	table := c.Machine.GlobalAt(c.LoadPointer(t.field(0)))
	switch {
	case table == nil || !strings.HasPrefix(table.Name, abiTablePrefix):
		c.Refuse(engine.Unsupported, "the type information @%s is of an unknown kind", t.global.Name)
	case table.Name == abiTablePrefix+"20__si_class_type_infoE":
		return []base{{typ: typeAt(c, c.LoadPointer(t.field(2))), public: true}}
	case table.Name == abiTablePrefix+"21__vmi_class_type_infoE":
		return t.listedBases()
	}
	return nil
}

// listedBases reads a flag word, a count, and for each base its type and its offset and flags.
func (t typeInfo) listedBases() (bases []base) {
	const virtualFlag, publicFlag, offsetShift = 1, 2, 8
	c, entry := t.c, t.field(2).Add(8)
	for range c.LoadUint(t.field(2).Add(4), 4) {
		packed := LoadOffset(c, entry.Add(c.PointerSize()))
		bases = append(bases, base{
			typ: typeAt(c, c.LoadPointer(entry)), offset: packed >> offsetShift,
			virtual: packed&virtualFlag != 0, public: packed&publicFlag != 0,
		})
		entry = entry.Add(2 * c.PointerSize())
	}
	return bases
}

// libraryTypeModel gives a library type its name, which is all that code in headers reads.
func libraryTypeModel(m *ir.Module, name string) *engine.Model {
	if !isBuiltin(name) && classNamed(name) == nil {
		return nil
	}
	model := engine.Known(engine.NoArgs, func(c *engine.Call) { c.StorePointer(c.Arg(0).Add(c.PointerSize()), libraryText(c, name)) })
	model.Size = 2 * m.Layout.PointerSize()
	return model
}

// libraryText returns a string constant of the library's.
func libraryText(c *engine.Call, text string) engine.Value {
	return c.Private("text "+text, uint64(len(text))+1, 1, func(c *engine.Call, p engine.Value) { c.Write(p, []byte(text)) })
}
