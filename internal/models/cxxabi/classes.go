package cxxabi

import (
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A class is an exception class that the library defines. Its objects are a virtual table pointer
// and, under logic_error and runtime_error, a pointer to a message.
type class struct {
	name, base string
	what       string // the fixed result of what(), if the class has its own
	libcxx     bool   // it lies in libc++'s inline namespace
}

// varies stands for a what() that differs between releases.
const varies = "?"

var classes = [...]class{
	{name: "exception", what: "std::exception"},
	{name: "bad_exception", base: "exception", what: "std::bad_exception"},
	{name: "bad_alloc", base: "exception", what: "std::bad_alloc"},
	{name: "bad_array_new_length", base: "bad_alloc", what: varies},
	{name: "bad_cast", base: "exception", what: "std::bad_cast"},
	{name: "bad_typeid", base: "exception", what: "std::bad_typeid"},
	{name: "logic_error", base: "exception"},
	{name: "domain_error", base: "logic_error"},
	{name: "invalid_argument", base: "logic_error"},
	{name: "length_error", base: "logic_error"},
	{name: "out_of_range", base: "logic_error"},
	{name: "runtime_error", base: "exception"},
	{name: "range_error", base: "runtime_error"},
	{name: "overflow_error", base: "runtime_error"},
	{name: "underflow_error", base: "runtime_error"},

	{name: "bad_function_call", base: "exception", what: "bad_function_call"},
	{name: "bad_weak_ptr", base: "exception", what: "bad_weak_ptr"},
	{name: "bad_function_call", base: "exception", what: varies, libcxx: true},
	{name: "bad_weak_ptr", base: "exception", what: "bad_weak_ptr", libcxx: true},

	// libstdc++ defines these in its headers, so only libc++'s are ever external.
	{name: "bad_optional_access", base: "exception", what: "bad_optional_access"},
	{name: "bad_variant_access", base: "exception", what: "bad_variant_access"},
	{name: "bad_any_cast", base: "bad_cast", what: "bad any cast"},
}

func findClass(match func(class) bool) *class {
	if i := slices.IndexFunc(classes[:], match); i >= 0 {
		return &classes[i]
	}
	return nil
}

func stdClass(name string) *class { return findClass(func(k class) bool { return k.name == name }) }

func classNamed(mangled string) *class {
	return findClass(func(k class) bool { return strings.Contains(mangled, k.name) && k.mangled() == mangled })
}

func (k class) parent() *class { return stdClass(k.base) }

// scope returns how the names of k's members start, after _ZN.
func (k class) scope() string {
	if k.libcxx {
		return "St3__1" + strconv.Itoa(len(k.name)) + k.name
	}
	return "St" + strconv.Itoa(len(k.name)) + k.name
}

func (k class) mangled() string {
	if k.libcxx {
		return "N" + k.scope() + "E"
	}
	return k.scope()
}

func (k class) hasMessage() bool { return k.what == "" }

func (k class) size(c *engine.Call) uint64 {
	if k.hasMessage() {
		return 2 * c.PointerSize()
	}
	return c.PointerSize()
}

func (k class) destructor(c *engine.Call, variant string) engine.Value {
	return c.Symbol("_ZN"+k.scope()+variant+"Ev", ir.FuncOf(ir.Void, PointerType(c)))
}

// The words of a virtual table: the offset to the top, the type, two destructors and what().
const tableWords = 5

func (k class) fillTable(c *engine.Call) {
	owner := k
	if k.hasMessage() && k.base != "exception" {
		owner = *k.parent()
	}
	what := c.Symbol("_ZNK"+owner.scope()+"4whatEv", ir.FuncOf(PointerType(c), PointerType(c)))
	typ := typeInfo{c: c, name: k.mangled()}.address()
	for i, v := range [tableWords]engine.Value{{}, typ, k.destructor(c, "D1"), k.destructor(c, "D0"), what} {
		c.StorePointer(c.Arg(0).Add(uint64(i)*c.PointerSize()), v)
	}
}

func (k class) setTable(c *engine.Call, object engine.Value) {
	table := c.Symbol("_ZTV"+k.mangled(), ir.ArrayOf(tableWords, PointerType(c)))
	c.StorePointer(object, table.Add(2*c.PointerSize()))
}

// classMember models the member that a linkage name names, if it is of one of the classes.
func classMember(name string) *engine.Model {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "_ZN"), "K")
	k := findClass(func(k class) bool { return strings.Contains(name, k.name) && strings.HasPrefix(name, k.scope()) })
	if k == nil {
		return nil
	}
	member := strings.Replace(name[len(k.scope()):], "2E", "1E", 1) // the base-object forms are the same
	switch {
	case member == "4whatEv":
		return engine.Known(engine.AllEscape, k.describe)
	case member == "D1Ev":
		return Procedure(engine.AllEscape, k.destroy)
	case member == "D0Ev":
		return Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			k.destroy(c, this)
			DeleteEitherWay(c, this)
		})
	case member == "C1Ev" && !k.hasMessage():
		return Procedure(engine.AllEscape, k.setTable)
	case k.hasMessage():
		return k.messageMember(member)
	}
	return nil
}

func (k class) messageMember(member string) *engine.Model {
	switch member {
	case "C1EPKc":
		return Procedure(engine.Uses{engine.Escapes, engine.Reads}, func(c *engine.Call, this engine.Value) {
			k.construct(c, this, c.CString(c.Arg(1)))
		})
	case "C1ERKS_":
		return Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			k.setTable(c, this)
			messageOf(c, this).set(messageOf(c, c.Arg(1)).share())
		})
	case "aSERKS_":
		return Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			text := messageOf(c, c.Arg(1)).share()
			messageOf(c, this).drop()
			messageOf(c, this).set(text)
		})
	case "aSEOS_":
		return Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			ours, theirs := messageOf(c, this), messageOf(c, c.Arg(1))
			old := ours.text()
			ours.set(theirs.text())
			theirs.set(old)
		})
	case "C1EOS_":
		return Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			k.setTable(c, this)
			messageOf(c, this).set(messageOf(c, c.Arg(1)).take())
		})
	}
	return nil
}

func (k class) construct(c *engine.Call, this engine.Value, text []byte) {
	k.setTable(c, this)
	if k.hasMessage() {
		messageOf(c, this).create(text)
	}
}

func (k class) destroy(c *engine.Call, this engine.Value) {
	if k.hasMessage() {
		messageOf(c, this).drop()
	}
}

func (k class) describe(c *engine.Call) {
	switch k.what {
	case "":
		c.Return(messageOf(c, c.Arg(0)).text())
	case varies:
		c.Refuse(engine.ExternalCall, "@%s, whose text differs between libraries", c.Func.Name)
	default:
		c.Return(libraryText(c, k.what))
	}
}

// Constructor returns the model of a constructor of the named class in std whose message is what
// text reads from the argument, or nil if there is no such class.
func Constructor(name string, text func(*engine.Call, engine.Value) []byte) *engine.Model {
	k := stdClass(name)
	if k == nil || !k.hasMessage() {
		return nil
	}
	return Procedure(engine.Uses{engine.Escapes, engine.ReadsDeep}, func(c *engine.Call, this engine.Value) {
		k.construct(c, this, text(c, c.Arg(1)))
	})
}

// Thrower returns the model of a function that throws the named class in std, with its argument as
// the message if the class has one. It returns nil if there is no such class.
func Thrower(name string) *engine.Model {
	k := stdClass(name)
	if k == nil {
		return nil
	}
	return engine.Known(engine.Uses{engine.Reads}, func(c *engine.Call) {
		var text []byte
		if k.hasMessage() {
			text = c.CString(c.Arg(0))
		}
		Throw(c, name, string(text))
	})
}

// Throw throws an object of the named class in std. It does not return.
func Throw(c *engine.Call, name, text string) {
	k := stdClass(name)
	e := newException(c, k.size(c))
	k.construct(c, e.object(), []byte(text))
	e.throw(typeInfo{c: c, name: k.mangled()}.address(), k.destructor(c, "D1"))
}
