package libc

import (
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// Probes say how code that is left for run time can ask the C library about its state.
type Probes struct {
	// Hosted says that there is a complete library, and so memcmp.
	Hosted bool
	// Locale says that setlocale(AllCategories, NULL) and, if ThreadLocale, uselocale(NULL) can be linked.
	Locale bool
	// ThreadLocale says that setlocale does not see a thread's own locale, so that uselocale must be asked too.
	ThreadLocale bool
	// AllCategories is the value of LC_ALL.
	AllCategories int64
	// SingleThreaded says that the library may define [SingleThreadedFlag].
	SingleThreaded bool
}

const (
	// SingleThreadedFlag is a char that is set until a second thread starts, in glibc 2.32 and later.
	SingleThreadedFlag = "__libc_single_threaded"
	// GlobalLocale is the value of LC_GLOBAL_LOCALE, which uselocale returns if a thread has no locale of its own.
	GlobalLocale = -1
)

// ProbesOf returns what m's target offers.
func ProbesOf(m *ir.Module) Probes {
	has := func(part string) bool { return strings.Contains(m.Triple, part) }
	p := Probes{Hosted: true, Locale: true, ThreadLocale: true}
	switch flavor := flavorOf(m.Triple); {
	case flavor == embedded:
		return Probes{}
	case has("-linux"), flavor == wasi:
		p.AllCategories, p.SingleThreaded, p.Locale = 6, flavor == glibc, !isOldAndroid(m.Triple)
	case flavor == windows:
		p.ThreadLocale = has("cygnus")
	case !has("-apple-") && !has("-freebsd"):
		return Probes{}
	}
	return p
}

// isOldAndroid reports whether a triple allows a release from before uselocale.
func isOldAndroid(triple string) bool {
	const firstLevel = 21
	_, rest, isAndroid := strings.Cut(triple, "-android")
	level, _ := strconv.Atoi(strings.TrimPrefix(rest, "eabi")) // none counts as the oldest
	return isAndroid && level < firstLevel
}
