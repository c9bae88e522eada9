package libcxx

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
)

// This is as much of the classic locale as std::regex needs. It and its facets are constants without
// symbols, which kept code finds by calls. The library has not counted references to it since release 18.

// LocaleFunctions names what kept code calls to tell whether the global locale is the classic one. It
// reports false unless the module's locales are this library's.
func LocaleFunctions(m *ir.Module) (copyGlobal, destroy, classic string, ok bool) {
	for _, std := range []string{"St3__1", "St3__2"} {
		if scope := "_ZN" + std + "6locale"; m.Lookup(scope+"C1Ev") != nil && !usesLibstdcxx(m) {
			return scope + "C1Ev", scope + "D1Ev", scope + "7classicEv", true
		}
	}
	return "", "", "", false
}

// usesLibstdcxx reports whether a module has the other library's locales or streams too. Each library
// has a global locale, and kept code tests only one.
func usesLibstdcxx(m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return strings.HasPrefix(g.Name, "_ZNSt6locale") || strings.HasPrefix(g.Name, "_ZNSt8ios_base") || strings.HasPrefix(g.Name, "_ZNSt7__cxx11")
	})
}

// A localeLibrary is the library's locales on one target.
type localeLibrary struct {
	std     string // its namespace, as mangled
	classes *classTable
	strings cxxstring.Kind
}

// anySize bounds an object of which little or nothing is modelled.
const anySize = 1024

func (l localeLibrary) symbol(pattern string) string {
	return strings.Replace(pattern, "St3__1", l.std, 1)
}

// classic returns the object that std::locale::classic does, which is one pointer.
func (l localeLibrary) classic(c *engine.Call) engine.Value {
	locator := engine.Locator{Call: l.symbol("_ZNSt3__16locale7classicEv")}
	return c.Located("libc++ locale", c.PointerSize(), locator, func(c *engine.Call, p engine.Value) { c.StorePointer(p, l.contents(c)) })
}

// contents returns what a classic locale points to.
func (l localeLibrary) contents(c *engine.Call) engine.Value {
	return c.Located("libc++ locale contents", anySize, engine.Locator{Base: l.classic(c), Load: true}, withholdFrom(0))
}

// withholdFrom leaves an object's bytes to run time, from an offset on.
func withholdFrom(offset uint64) func(*engine.Call, engine.Value) {
	return func(c *engine.Call, p engine.Value) {
		c.Check(c.Machine.Memory.Pin(p.Add(offset), c.Object(p).Size()-offset))
	}
}

const (
	ctypeID    = "_ZNSt3__15ctypeIcE2idE"
	collateID  = "_ZNSt3__17collateIcE2idE"
	ctypeTable = "_ZTVNSt3__15ctypeIcEE"
)

func (l localeLibrary) facet(c *engine.Call, id string, fill func(*engine.Call, engine.Value)) engine.Value {
	return c.Located(id, anySize, engine.Locator{
		Base: l.classic(c), Call: l.symbol("_ZNKSt3__16locale9use_facetERNS0_2idE"), With: c.Symbol(l.symbol(id), cxxabi.SizeType(c)),
	}, fill)
}

// ctype returns the ctype<char>: a virtual table, a count of references, and the table of classes.
func (l localeLibrary) ctype(c *engine.Call) engine.Value {
	return l.facet(c, ctypeID, func(c *engine.Call, p engine.Value) {
		const tableWords, chars = 13, 256
		word := c.PointerSize()
		c.StorePointer(p, c.Symbol(l.symbol(ctypeTable), ir.ArrayOf(tableWords, cxxabi.PointerType(c))).Add(2*word))
		c.Check(c.Machine.Memory.Pin(p.Add(word), word))
		locator := engine.Locator{Base: p.Add(2 * word), Load: true}
		c.StorePointer(p.Add(2*word), c.Located("libc++ classes", chars*l.classes.maskSize(c), locator, l.classes.fill))
		withholdFrom(3*word)(c, p)
	})
}

// fillCtypeTable stores the virtual functions of ctype<char>, which follow those of every facet.
func (l localeLibrary) fillCtypeTable(c *engine.Call) {
	const first = 5
	p, char := cxxabi.PointerType(c), ir.I8
	onChar, onRange := ir.FuncOf(char, p, char), ir.FuncOf(p, p, p, p)
	for i, member := range []struct {
		name string
		typ  *ir.Type
	}{
		{"10do_toupperEc", onChar}, {"10do_toupperEPcPKc", onRange},
		{"10do_tolowerEc", onChar}, {"10do_tolowerEPcPKc", onRange},
		{"8do_widenEc", onChar}, {"8do_widenEPKcS3_Pc", ir.FuncOf(p, p, p, p, p)},
		{"9do_narrowEcc", ir.FuncOf(char, p, char, char)},
	} {
		c.StorePointer(c.Arg(0).Add(uint64(first+i)*c.PointerSize()), c.Symbol(l.symbol("_ZNKSt3__15ctypeIcE")+member.name, member.typ))
	}
}

func need(c *engine.Call, have, want engine.Value) {
	if have != want {
		c.Refuse(engine.Locale, "@%s with a locale that is made at run time", c.Func.Name)
	}
}

func (l localeLibrary) needClassic(c *engine.Call, locale engine.Value) {
	need(c, c.LoadPointer(locale), l.contents(c))
}

// model returns that of a function or a variable, given its name in version 1 of the ABI, or nil.
func (l localeLibrary) model(name string) *engine.Model {
	if member, ok := strings.CutPrefix(name, "_ZNKSt3__15ctypeIcE"); ok {
		return l.ctypeMember(member)
	}
	switch name {
	case ctypeTable:
		return engine.Known(engine.NoArgs, l.fillCtypeTable)
	case "_ZNSt3__16locale7classicEv":
		return engine.Known(engine.AllEscape, func(c *engine.Call) { c.Return(l.classic(c)) })
	case "_ZNSt3__16localeC1Ev":
		return cxxabi.Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			c.NeedClassicLocale()
			c.StorePointer(this, l.contents(c))
		})
	case "_ZNSt3__16localeC1ERKS0_":
		return cxxabi.Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			l.needClassic(c, c.Arg(1))
			c.StorePointer(this, l.contents(c))
		})
	case "_ZNSt3__16localeD1Ev":
		return cxxabi.Procedure(engine.AllEscape, l.needClassic)
	case "_ZNSt3__16localeaSERKS0_":
		return cxxabi.Procedure(engine.AllEscape, func(c *engine.Call, this engine.Value) {
			l.needClassic(c, this)
			l.needClassic(c, c.Arg(1))
		})
	case "_ZNKSt3__16locale4nameEv":
		return engine.Known(engine.AllEscape, func(c *engine.Call) {
			l.needClassic(c, c.Arg(1))
			l.strings.Construct(c, c.Arg(0), cxxstring.Bytes([]byte("C")))
		})
	case "_ZNKSt3__16locale9use_facetERNS0_2idE":
		return engine.Known(engine.AllEscape, l.useFacet)
	case "_ZNSt3__115__get_classnameEPKcb":
		return engine.Known(engine.Uses{engine.Reads, engine.Ignores}, func(c *engine.Call) {
			c.ReturnUint(l.classes.named(string(c.CString(c.Arg(0))), c.Uint(1)&1 != 0))
		})
	}
	return nil
}

func (l localeLibrary) useFacet(c *engine.Call) {
	l.needClassic(c, c.Arg(0))
	switch id := c.Machine.GlobalAt(c.Arg(1)); {
	case id != nil && id.Name == l.symbol(ctypeID):
		c.Return(l.ctype(c))
	case id != nil && id.Name == l.symbol(collateID):
		c.Return(l.facet(c, collateID, withholdFrom(0)))
	default:
		c.Refuse(engine.Locale, "@%s of a facet other than ctype and collate", c.Func.Name)
	}
}

func (l localeLibrary) ctypeMember(member string) *engine.Model {
	convert := cformat.ToLower
	if strings.HasPrefix(member, "10do_toupper") {
		convert = cformat.ToUpper
	}
	var run func(*engine.Call)
	switch member {
	case "8do_widenEc":
		run = func(c *engine.Call) { c.Return(c.Arg(1)) }
	case "9do_narrowEcc":
		run = func(c *engine.Call) {
			if c.Return(c.Arg(1)); byte(c.Uint(1)) >= asciiChars {
				c.Return(c.Arg(2))
			}
		}
	case "10do_tolowerEc", "10do_toupperEc":
		run = func(c *engine.Call) { c.ReturnUint(uint64(convert(byte(c.Uint(1))))) }
	case "10do_tolowerEPcPKc", "10do_toupperEPcPKc":
		run = func(c *engine.Call) {
			text := c.Read(c.Arg(1), cxxabi.Distance(c, c.Arg(1), c.Arg(2)))
			for i, char := range text {
				text[i] = convert(char)
			}
			c.Write(c.Arg(1), text)
			c.Return(c.Arg(2))
		}
	default:
		return nil
	}
	return engine.Known(engine.AllEscape, func(c *engine.Call) {
		need(c, c.Arg(0), l.ctype(c))
		run(c)
	})
}
