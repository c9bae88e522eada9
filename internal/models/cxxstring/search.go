package cxxstring

import (
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/mangled"
	"github.com/globalopt/globalopt/memory"
)

// A search is one of the find family.
type search struct {
	backward bool
	anyOf    bool // the pattern is a set of characters
	negated  bool
}

func searchOf(member string) *search {
	switch member {
	case "find":
		return &search{}
	case "rfind":
		return &search{backward: true}
	case "find_first_of":
		return &search{anyOf: true}
	case "find_last_of":
		return &search{anyOf: true, backward: true}
	case "find_first_not_of":
		return &search{anyOf: true, negated: true}
	case "find_last_not_of":
		return &search{anyOf: true, negated: true, backward: true}
	}
	return nil
}

const npos = math.MaxUint64

func (k Kind) search(params []string, find *search) Method {
	if len(params) < 2 {
		return nil
	}
	read := k.operand("", params[:1])
	if len(params) == 3 { // the pattern's length follows the position
		read = func(a *mangled.Args) Text { return Text{At: a.Next()} }
	} else if read == nil {
		return nil
	}
	return Opened(func(a *mangled.Args, s *String) {
		pattern, pos := read(a), a.NextUint()
		if len(params) == 3 {
			pattern.Length = a.NextUint()
		}
		a.ReturnUint(find.run(s, k.chars(a.Call, pattern), pos))
	})
}

func (f *search) run(s *String, pattern []uint32, pos uint64) uint64 {
	width, step := uint64(len(pattern)), uint64(1)
	if f.anyOf {
		width = 1
	}
	if width > s.Length {
		return npos
	}
	last := s.Length - width
	if f.backward {
		pos, step = min(pos, last), npos
	}
	for ; pos <= last; pos += step {
		if f.matches(s, pattern, pos) {
			return pos
		}
	}
	return npos
}

func (f *search) matches(s *String, pattern []uint32, pos uint64) bool {
	char := func(i uint64) uint32 { return uint32(s.Call.LoadUint(s.Char(i), s.Unit)) }
	if f.anyOf {
		s.Call.Exert(uint64(len(pattern)) / 8)
		return slices.Contains(pattern, char(pos)) != f.negated
	}
	for i, wanted := range pattern {
		if char(pos+uint64(i)) != wanted {
			return false
		}
	}
	return true
}

func (k Kind) compare(params []string) Method {
	ranged := len(params) > 2
	if ranged {
		params = params[2:]
	}
	read := k.operand("compare", params)
	if read == nil {
		return nil
	}
	return Opened(func(a *mangled.Args, s *String) {
		left := s.Text()
		if ranged {
			left = s.checkedSlice("compare", a.NextUint(), a.NextUint())
		}
		right := read(a)
		order := k.comparePrefix(a.Call, left.At, right.At, min(left.Length, right.Length))
		if order.IsNull() {
			order = memory.Bits(uint64(k.Library.CompareLengths(left.Length, right.Length)))
		}
		a.Return(order)
	})
}

// comparePrefix returns what memcmp or wmemcmp does, since compare passes that on.
func (k Kind) comparePrefix(c *engine.Call, p, q engine.Value, n uint64) engine.Value {
	name, pointer := "memcmp", cxxabi.PointerType(c)
	if k.Unit > 1 {
		name = "wmemcmp"
	}
	return cxxabi.CallNamed(c, name, ir.FuncOf(ir.I32, pointer, pointer, cxxabi.SizeType(c)), p, q, memory.Bits(n))
}
