package libc

import "github.com/globalopt/globalopt/internal/engine"

// localeFunctions fold only where they ask for the locale, as the test of an earlier fold's guess does.
func localeFunctions() table {
	return table{
		"setlocale": {takes(ignores, reads), askLocale},
		"uselocale": {takes(escapes), askThreadLocale},
	}
}

func (c call) needQuestion(last value) {
	if c.need(glibc|musl, "its answer"); !c.IsNull(last) {
		c.Refuse(engine.ExternalCall, "@%s", c.Func.Name)
	}
	c.NeedLocale()
}

func askLocale(c call) {
	const allCategories = 6 // LC_ALL, the last of those that C and POSIX name
	if c.needQuestion(c.Arg(1)); c.Uint(0) > allCategories || c.flavor == musl && c.Uint(0) == allCategories {
		c.Refuse(engine.ExternalCall, "@%s", c.Func.Name) // musl's releases differ on the name of all categories
	}
	c.Return(c.Private(engine.LocalePrefix+"name", 2, 1, func(c *engine.Call, p value) { c.Write(p, []byte("C")) }))
}

func askThreadLocale(c call) {
	c.needQuestion(c.Arg(0))
	c.ReturnUint(^uint64(0) >> (64 - 8*c.pointerSize)) // [GlobalLocale]
}
