package libstdcxx

import (
	"bytes"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// The classic locale and its facets are constants without symbols. Kept code finds them by calls.

// The functions with which kept code can tell whether the global locale is the classic one.
const (
	CopyGlobalLocale = "_ZNSt6localeC1Ev"
	DestroyLocale    = "_ZNSt6localeD1Ev"
	ClassicLocale    = "_ZNSt6locale7classicEv"
)

// anySize bounds an object of which little or nothing is modelled.
const anySize = 1024

// fillOnly stores pointers at some offsets of an object and leaves the rest of it to run time.
func fillOnly(c *engine.Call, p engine.Value, words map[offset]engine.Value) {
	for at := offset(0); at.bytes(c) < c.Object(p).Size(); at += word {
		if v, ok := words[at]; ok {
			c.StorePointer(at.from(c, p), v)
		} else {
			withhold(c, at.from(c, p), c.PointerSize())
		}
	}
}

func withhold(c *engine.Call, p engine.Value, n uint64) { c.Check(c.Machine.Memory.Pin(p, n)) }

// classic returns the object that std::locale::classic does. A locale is one pointer, and the
// library does not count references to this one.
func classic(c *engine.Call) engine.Value {
	return c.Located("std::locale", c.PointerSize(), engine.Locator{Call: ClassicLocale}, func(c *engine.Call, p engine.Value) {
		c.StorePointer(p, classicLocale(c))
	})
}

const ctypeID = "_ZNSt5ctypeIcE2idE"

// classicLocale returns what a classic locale points to. The headers' use_facet checks a facet's
// index against a count, which differs between releases, and then looks in an array.
func classicLocale(c *engine.Call) engine.Value {
	const facetsField, countField = word, 2 * word
	return c.Located("std::locale::_Impl", anySize, engine.Locator{Base: classic(c), Load: true}, func(c *engine.Call, p engine.Value) {
		facets := c.Located("facets", anySize, engine.Locator{Base: facetsField.from(c, p), Load: true}, func(c *engine.Call, p engine.Value) {
			fillOnly(c, p, map[offset]engine.Value{0: classicCtype(c)})
		})
		fields := map[offset]engine.Value{facetsField: facets}
		if onlyIndexesCtype(c.Machine) {
			fields[countField] = engine.Value{Bits: 1}
		}
		fillOnly(c, p, fields)
	})
}

// onlyIndexesCtype reports whether the program's own code asks for no facet but the first, so
// that every count but zero serves it alike.
func onlyIndexesCtype(m *engine.Machine) bool {
	return len(m.Config.Libraries) == 0 && !slices.ContainsFunc(m.Module.Globals, func(g *ir.Global) bool {
		return g.Kind != ir.Function && strings.HasSuffix(g.Name, "2idE") && g.Name != ctypeID
	})
}

func useFacetName(class string) string { return "_ZSt9use_facetI" + class + "ERKT_RKSt6locale" }

// The facets, as mangled.
const (
	ctypeClass   = "St5ctypeIcE"
	collateClass = "NSt7__cxx117collateIcEE"
	numPutClass  = "St7num_putIcSt19ostreambuf_iteratorIcSt11char_traitsIcEEE"
	numGetClass  = "St7num_getIcSt19istreambuf_iteratorIcSt11char_traitsIcEEE"
)

func facet(c *engine.Call, class string, fill func(*engine.Call, engine.Value)) engine.Value {
	return c.Located(class, anySize, engine.Locator{Base: classic(c), Call: useFacetName(class)}, fill)
}

// opaqueFacet returns a facet of which only the virtual table is modelled.
func opaqueFacet(c *engine.Call, class string) engine.Value {
	return facet(c, class, func(c *engine.Call, p engine.Value) {
		fillOnly(c, p, map[offset]engine.Value{0: facetTable(c, class)})
	})
}

// numberFacet returns num_put or num_get. On s390x, whose long double has grown, the ones in use are
// in a namespace of their own.
func numberFacet(c *engine.Call, class string) engine.Value {
	if c.Machine.Module.Arch() == "s390x" {
		class = "NSt17__gnu_cxx_ldbl128" + strings.TrimPrefix(class, "St") + "E"
	}
	return opaqueFacet(c, class)
}

func facetTable(c *engine.Call, class string) engine.Value {
	const words = 16 // no fewer than any has
	return c.Symbol("_ZTV"+class, ir.ArrayOf(words, cxxabi.PointerType(c))).Add(2 * c.PointerSize())
}

// classicCtype returns the ctype<char>. Its two caches are shown in states that are right whatever
// run time finds in them: widen's as not yet filled, and narrow's as full.
func classicCtype(c *engine.Call) engine.Value {
	const chars = 256
	masksField, widenIsCached := (6 * word).bytes(c), (7 * word).bytes(c)
	widenCache, narrowCache := widenIsCached+1, widenIsCached+1+chars
	return facet(c, ctypeClass, func(c *engine.Call, p engine.Value) {
		c.StorePointer(p, facetTable(c, ctypeClass))
		withhold(c, word.from(c, p), masksField-c.PointerSize())
		c.StorePointer(p.Add(masksField), c.Located("ctype masks", 2*chars, engine.Locator{Base: p.Add(masksField), Load: true}, fillMasks))
		c.StoreUint(p.Add(widenIsCached), 1, 0)
		withhold(c, p.Add(widenCache), chars)
		for char := range uint64(chars) {
			c.StoreUint(p.Add(narrowCache+char), 1, char)
		}
		withhold(c, p.Add(narrowCache+chars), anySize-narrowCache-chars)
	})
}

// fillMasks copies glibc's table of character classes, which the library shares.
func fillMasks(c *engine.Call, masks engine.Value) {
	if !strings.Contains(c.Machine.Module.Triple, "gnu") {
		c.Refuse(engine.Locale, "the character classes of this C library are not known")
	}
	table := c.LoadPointer(cxxabi.CallNamed(c, "__ctype_b_loc", ir.FuncOf(cxxabi.PointerType(c))))
	c.Copy(masks, table, c.Object(masks).Size())
}

// facetTableModel models the virtual functions of ctype and collate that the headers call.
func facetTableModel(name string) *engine.Model {
	switch name {
	case "_ZTV" + ctypeClass:
		return engine.Known(engine.NoArgs, func(c *engine.Call) {
			p, char := cxxabi.PointerType(c), ir.I8
			c.StoreUint(c.Arg(0), c.PointerSize(), 0)
			c.StorePointer(word.from(c, c.Arg(0)), c.Symbol("_ZTI"+ctypeClass, p))
			const member = "_ZNK" + ctypeClass
			onChar, onRange := ir.FuncOf(char, p, char), ir.FuncOf(p, p, p, p)
			setVirtual(c, 2, member+"10do_toupperEc", onChar)
			setVirtual(c, 3, member+"10do_toupperEPcPKc", onRange)
			setVirtual(c, 4, member+"10do_tolowerEc", onChar)
			setVirtual(c, 5, member+"10do_tolowerEPcPKc", onRange)
			setVirtual(c, 6, member+"8do_widenEc", onChar)
			setVirtual(c, 8, member+"9do_narrowEcc", ir.FuncOf(char, p, char, char))
		})
	case "_ZTV" + collateClass:
		return engine.Known(engine.NoArgs, func(c *engine.Call) {
			p := cxxabi.PointerType(c)
			setVirtual(c, 3, "_ZNKSt7__cxx117collateIcE12do_transformEPKcS3_", ir.FuncOf(ir.Void, p, p, p, p))
		})
	}
	return nil
}

// setVirtual stores a function in the virtual table that is being filled.
func setVirtual(c *engine.Call, slot offset, name string, t *ir.Type) {
	c.StorePointer(((2+slot)*word).from(c, c.Arg(0)), c.Symbol(name, t))
}

func constructLocale(c *engine.Call, locale engine.Value) {
	c.NeedClassicLocale()
	c.StorePointer(locale, classicLocale(c))
}

func needClassic(c *engine.Call, locale engine.Value) {
	need(c, c.LoadPointer(locale), classicLocale(c))
}

func need(c *engine.Call, have, want engine.Value) {
	if have != want {
		c.Refuse(engine.Locale, "@%s with a locale that is made at run time", c.Func.Name)
	}
}

func localeFunction(name string, sig mangled.Signature) func(*engine.Call) {
	switch sig.Scope {
	case "std::locale":
		return localeMember(sig.Member())
	case "std::ctype<char>":
		if run := ctypeMember(sig.Member()); run != nil {
			return func(c *engine.Call) {
				need(c, c.Arg(0), classicCtype(c))
				run(c)
			}
		}
	case "std::__cxx11::collate<char>":
		if sig.Name == "transform" || sig.Name == "do_transform" {
			return transform
		}
	case "std::locale::id":
		return facetIndex
	}
	if name == useFacetName(ctypeClass) {
		return func(c *engine.Call) {
			needClassic(c, c.Arg(0))
			c.Return(classicCtype(c))
		}
	}
	for _, class := range [...]string{collateClass, numPutClass, numGetClass} {
		if name == useFacetName(class) {
			return func(c *engine.Call) {
				needClassic(c, c.Arg(0))
				c.Return(opaqueFacet(c, class))
			}
		}
	}
	return nil
}

// facetIndex knows only that ctype<char> is the first facet that the library sets up.
func facetIndex(c *engine.Call) {
	if g := c.Machine.GlobalAt(c.Arg(0)); g == nil || g.Name != ctypeID {
		c.Refuse(engine.Locale, "@%s of a facet that is numbered at run time", c.Func.Name)
	}
	c.ReturnUint(0)
}

func localeMember(member string) func(*engine.Call) {
	switch member {
	case "classic()":
		return func(c *engine.Call) { c.Return(classic(c)) }
	case "locale()":
		return func(c *engine.Call) { constructLocale(c, c.Arg(0)) }
	case "~locale()":
		return func(c *engine.Call) { needClassic(c, c.Arg(0)) }
	case "locale(std::locale const&)":
		return func(c *engine.Call) {
			needClassic(c, c.Arg(1))
			c.StorePointer(c.Arg(0), classicLocale(c))
		}
	case "operator=(std::locale const&)", "operator==(std::locale const&)":
		return func(c *engine.Call) {
			needClassic(c, c.Arg(0))
			needClassic(c, c.Arg(1))
			if strings.HasPrefix(member, "operator==") {
				c.ReturnUint(1)
			}
		}
	}
	return nil
}

func ctypeMember(member string) func(*engine.Call) {
	convert := cformat.ToLower
	if strings.HasPrefix(member, "do_toupper") {
		convert = cformat.ToUpper
	}
	switch member {
	case "_M_widen_init()":
		return func(*engine.Call) {}
	case "do_widen(char)", "do_narrow(char, char)":
		return func(c *engine.Call) { c.Return(c.Arg(1)) }
	case "do_tolower(char)", "do_toupper(char)":
		return func(c *engine.Call) { c.ReturnUint(uint64(convert(byte(c.Uint(1))))) }
	case "do_tolower(char*, char const*)", "do_toupper(char*, char const*)":
		return func(c *engine.Call) {
			text := c.Read(c.Arg(1), cxxabi.Distance(c, c.Arg(1), c.Arg(2)))
			for i, char := range text {
				text[i] = convert(char)
			}
			c.Write(c.Arg(1), text)
			c.Return(c.Arg(2))
		}
	}
	return nil
}

// transform returns a sort key, which in the classic locale is the text. It grows a piece at a time.
func transform(c *engine.Call) {
	need(c, c.Arg(1), opaqueFacet(c, collateClass))
	key := narrow.Construct(c, c.Arg(0), cxxstring.Text{})
	for i, piece := range bytes.Split(c.Read(c.Arg(2), cxxabi.Distance(c, c.Arg(2), c.Arg(3))), []byte{0}) {
		if i > 0 {
			key.Append(cxxstring.Bytes([]byte{0}))
		}
		key.Append(cxxstring.Bytes(piece))
	}
}
