package intrinsic

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// DefaultEffects bounds an intrinsic that has no model, given what its attributes say of memory.
// One that belongs to a target may write the floating-point control word.
func DefaultEffects(name string, memory ir.MemoryEffect) engine.Effects {
	namesControlWord := slices.ContainsFunc([]string{
		"rounding", "fpenv", "fpmode", "mxcsr", "xrstor", "fpscr", "fpcr", "write_register", "mtfs", "setrnd", "sfpc",
	}, func(part string) bool { return strings.Contains(name, part) })
	return engine.Effects{Known: true, Rounding: namesControlWord && memory&ir.OnlyReads == 0}
}

// NeedsOwnFrame reports whether a call is to an intrinsic that would mean something else in another function.
func NeedsOwnFrame(in *ir.Inst) bool {
	name, _ := engine.Intrinsic(in)
	return slices.ContainsFunc([]string{
		"va_start", "stacksave", "stackrestore", "frameaddress", "returnaddress", "addressofreturnaddress", "sponentry",
		"localescape", "stackprotector", "eh.sjlj", "eh.dwarf", "eh.return", "coro.", "gcroot", "invariant.end",
	}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
