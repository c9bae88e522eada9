package cxxstring

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// An operand reads the arguments that name some characters, such as a pointer and a length.
type operand func(*mangled.Args) Text

// operand returns the reader for a list of parameters of the named member, or nil.
func (k Kind) operand(member string, params []string) operand {
	switch strings.Join(params, ", ") {
	case "":
		return func(*mangled.Args) Text { return Text{} }
	case "string const&":
		return func(a *mangled.Args) Text { return k.Open(a.Call, a.Next()).Text() }
	case "string const&, size":
		return func(a *mangled.Args) Text {
			s := k.Open(a.Call, a.Next())
			return s.checkedSlice(member, a.NextUint(), s.Length)
		}
	case "string const&, size, size":
		return func(a *mangled.Args) Text {
			return k.Open(a.Call, a.Next()).checkedSlice(member, a.NextUint(), a.NextUint())
		}
	case "char const*":
		return func(a *mangled.Args) Text { return k.Terminated(a.Call, a.Next()) }
	case "char const*, size", "list":
		return k.Counted
	case "iterator, iterator", "char const*, char const*", "char*, char*":
		return func(a *mangled.Args) Text { return k.Range(a.Call, a.Next(), a.Next()) }
	case "char":
		return func(a *mangled.Args) Text { return Repeat(a.Next(), 1) }
	case "size, char":
		return func(a *mangled.Args) Text {
			n := a.NextUint()
			return Repeat(a.Next(), n)
		}
	}
	return nil
}

// Counted reads a pointer and a length.
func (k Kind) Counted(a *mangled.Args) Text {
	text := Text{At: a.Next(), Length: a.NextUint()}
	if text.Length > 0 {
		a.Object(text.At) // a null pointer is not a gap
	}
	return text
}

func (s *String) checkedSlice(member string, pos, n uint64) Text {
	s.Check(member, pos)
	return s.Slice(pos, n)
}

// position reads an index, or an iterator into s.
func (s *String) position(a *mangled.Args, param string) uint64 {
	if param == "size" {
		return a.NextUint()
	}
	pos := s.Range(a.Call, s.Data, a.Next()).Length
	if pos > s.Length {
		a.Refuse(engine.UndefinedBehavior, "@%s is given an iterator past the end", a.Func.Name)
	}
	return pos
}

// span reads an index and a count, or two iterators.
func (s *String) span(a *mangled.Args, param string) (pos, n uint64) {
	pos, n = s.position(a, param), s.position(a, param)
	switch {
	case param == "size":
		return pos, n
	case n < pos:
		a.Refuse(engine.UndefinedBehavior, "@%s is given a range that ends before it starts", a.Func.Name)
	}
	return pos, n - pos
}

// Words returns how many words of arguments a list of parameters takes.
func Words(params []string) (n int) {
	for _, param := range params {
		if n++; param == "list" || param == "view" {
			n++
		}
	}
	return n
}

// usesOf returns what a member does with this and with each of its parameters.
func usesOf(this engine.Use, params []string) engine.Uses {
	uses := engine.Uses{this}
	for _, param := range params {
		switch param {
		case "size", "char", "int", "allocator const&":
			uses = append(uses, engine.Ignores)
		case "char const*":
			uses = append(uses, engine.Reads)
		case "string const&":
			uses = append(uses, engine.ReadsDeep)
		case "list", "view": // one argument or two, so the later ones cannot be placed
			return append(uses, engine.Escapes)
		default:
			uses = append(uses, engine.Escapes)
		}
	}
	return uses
}
