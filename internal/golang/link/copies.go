package link

import (
	"bytes"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// Calls and Alike need no note in the [Basis]. They are asked of code that is evaluated, and an edit
// elsewhere that changes what is inlined there also changes which closures the package has.
func (x *index) Calls(pkg *source.Package, function, callee string) bool {
	c := x.packages[pkg.ID]
	if c.mentions[function] == nil {
		c.mentions[function] = map[string]bool{}
		if s := c.symbol(function); s != nil {
			for _, reloc := range s.Relocs {
				c.mentions[function][c.NameOf(reloc.Target)] = true
			}
		}
	}
	return c.mentions[function][callee]
}

func (x *index) Alike(pkg *source.Package, first, second string) bool {
	c, seen := x.packages[pkg.ID], map[[2]*goobj.Symbol]bool{}
	var alike func(a, b *goobj.Symbol) bool
	alike = func(a, b *goobj.Symbol) bool {
		if a == nil || b == nil || strings.Replace(a.Name, first, second, 1) != b.Name {
			return false
		} else if seen[[2]*goobj.Symbol{a, b}] {
			return true
		}
		seen[[2]*goobj.Symbol{a, b}] = true
		return bytes.Equal(a.Data, b.Data) && slices.EqualFunc(a.Relocs, b.Relocs, func(r, s goobj.Reloc) bool {
			if r.Target != s.Target && alike(c.Resolve(r.Target), c.Resolve(s.Target)) {
				r.Target = s.Target
			}
			return r == s
		})
	}
	return alike(c.symbol(first), c.symbol(second))
}
