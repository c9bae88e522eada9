package engine

import "github.com/globalopt/globalopt/memory"

// A Setting is a state in which a process starts, and which any of its code can end.
type Setting uint8

// The settings, which are bits of a set.
const (
	CLocale         Setting = 1 << iota // the C library's locale is "C"
	ClassicLocale                       // the C++ library's global locale is the classic one
	NearestRounding                     // floats are rounded to nearest
	Subnormals                          // subnormal floats are not flushed to zero
	OneThread                           // no other thread is running
)

// An Outside answers for the code of other modules that may have run before this one's.
type Outside interface {
	// Loaded is told of each variable of the module once it holds its initializer.
	Loaded(*memory.Object) error
	// Holds reports whether evaluation may build on a setting.
	Holds(Setting) bool
	// IsShared reports whether another module's thread may be looking at an object.
	IsShared(memory.Tag) bool
}

func (m *core) mayAssume(s Setting) bool {
	return m.Config.Outside == nil || m.Config.Outside.Holds(s)
}

// mayBeWatched reports whether another thread could tell an atomic access through p from a plain one.
func (m *core) mayBeWatched(p Value) bool {
	return m.Config.Outside != nil && m.Config.Outside.IsShared(p.Tag) && !m.mayAssume(OneThread)
}

// NeedLocale refuses the call unless the C library's locale is known to be "C".
func (c *callControl) NeedLocale() { c.needLocale(CLocale) }

// NeedClassicLocale refuses the call unless the C++ library's global locale is known to be the classic one.
func (c *callControl) NeedClassicLocale() { c.needLocale(ClassicLocale) }

func (c *callControl) needLocale(s Setting) {
	switch {
	case c.Machine.env.LocaleUnknown:
		c.Refuse(Locale, "@%s after code that may set the locale", c.Func.Name)
	case !c.Machine.mayAssume(s):
		c.Refuse(Locale, "@%s, and another file's constructor may set the locale first", c.Func.Name)
	}
}

// NeedRounding refuses the call unless it may round to nearest. Outside strictfp code, compilers
// take no account of another module's mode either.
func (c *callControl) NeedRounding() {
	m := c.Machine
	if m.env.RoundingUnknown || len(m.Calls) > 0 && m.Top().Func().Attrs.StrictFP {
		c.NeedRoundingMode()
	}
}

// NeedRoundingMode refuses a call that reads or sets the mode itself, unless it is known to be to nearest.
func (c *callControl) NeedRoundingMode() {
	switch {
	case c.Machine.env.RoundingUnknown:
		c.Refuse(Rounding, "@%s after code that may set the rounding mode", c.Func.Name)
	case !c.Machine.mayAssume(NearestRounding):
		c.Refuse(Rounding, "@%s, and another file's constructor may set the rounding mode first", c.Func.Name)
	}
}
