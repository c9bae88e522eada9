package libstdcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
)

// withhold leaves n bytes of an object that is being filled to run time.
func withhold(c *engine.Call, p engine.Value, n uint64) { c.Check(c.Machine.Memory.Pin(p, n)) }

// opaque returns an object of the library's that code from the headers only points to.
func opaque(c *engine.Call, name string) engine.Value {
	const size = 64
	return c.Private("std::"+name, size, 8, func(c *engine.Call, p engine.Value) { withhold(c, p, size) })
}

// A locale is a pointer. The library does not count references to the classic one.
func classicLocale(c *engine.Call) engine.Value { return opaque(c, "locale::_Impl") }

func constructLocale(c *engine.Call, locale engine.Value) {
	c.NeedLocale()
	c.StorePointer(locale, classicLocale(c))
}

func needClassic(c *engine.Call, locale engine.Value) {
	if c.LoadPointer(locale) != classicLocale(c) {
		c.Refuse(engine.Locale, "@%s with a locale that is made at run time", c.Func.Name)
	}
}

// classicCtype returns a ctype<char> whose cache for widen, which std::endl reads, is filled.
func classicCtype(c *engine.Call) engine.Value {
	const cacheIsSet, cache, size = 56, 57, 576
	return c.Private("std::ctype<char>", size, 8, func(c *engine.Call, p engine.Value) {
		withhold(c, p, cacheIsSet)
		c.StoreUint(p.Add(cacheIsSet), 1, 1)
		for char := range uint64(256) {
			c.StoreUint(p.Add(cache+char), 1, char)
		}
		withhold(c, p.Add(cache+256), size-cache-256)
	})
}

func localeMember(member string) func(*engine.Call) {
	switch member {
	case "locale()":
		return func(c *engine.Call) { constructLocale(c, c.Arg(0)) }
	case "~locale()":
		return func(c *engine.Call) { needClassic(c, c.Arg(0)) }
	case "locale(std::locale const&)":
		return func(c *engine.Call) {
			needClassic(c, c.Arg(1))
			c.StorePointer(c.Arg(0), classicLocale(c))
		}
	}
	return nil
}
