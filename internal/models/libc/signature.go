package libc

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A signature says what a function does with each of its fixed parameters. A declaration that
// does not fit it is some other function of the same name.
type signature struct {
	fixed    engine.Uses
	variadic bool
}

// The uses, by names short enough for tables. [engine.Use] says what each promises.
const (
	escapes     = engine.Escapes
	ignores     = engine.Ignores
	reads       = engine.Reads
	writes      = engine.Writes
	readsFormat = engine.ReadsFormat
	usesAtExit  = engine.UsesAtExit
)

func takes(fixed ...engine.Use) signature { return signature{fixed: fixed} }

// then returns s with further fixed parameters.
func (s signature) then(more ...engine.Use) signature { return takes(slices.Concat(s.fixed, more)...) }

// andMore returns s with C's "..." at its end.
func (s signature) andMore() signature { return signature{s.fixed, true} }

// fits reports whether a function of type t can have the signature. One without a prototype can have any.
func (s signature) fits(t *ir.Type) bool {
	if t.Variadic && len(t.Fields) == 0 {
		return true
	}
	return t.Variadic == s.variadic && slices.EqualFunc(t.Fields, s.fixed, func(param *ir.Type, use engine.Use) bool {
		return use == ignores || !param.IsScalar() || param.Kind == ir.PointerKind // a va_list may be an array
	})
}

// uses returns the use of every argument. The variable ones escape, unless a format describes them.
func (s signature) uses() engine.Uses {
	if s.variadic && !s.fixed.Include(readsFormat) {
		return s.then(escapes).fixed
	}
	return s.fixed
}
