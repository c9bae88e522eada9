package cxxstring

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// A Method is the body of a member function. It is given the arguments after this, and the
// object, unread. Unless it returns something else, the result is this.
type Method func(a *mangled.Args, s *String)

// Opened returns a method that reads the object first.
func Opened(run Method) Method {
	return func(a *mangled.Args, s *String) {
		s.Library.Load(s)
		run(a, s)
	}
}

// Model returns the model of the member that g declares. own is the library's body for it; if nil,
// the standard's is used. Signatures spell types string, allocator, iterator, list, view and size.
func (k Kind) Model(g *ir.Global, sig mangled.Signature, own Method) *engine.Model {
	if sig.Name == "substr" && mangled.Takes(g, 4) {
		return engine.Known(engine.Uses{engine.Escapes, engine.ReadsDeep, engine.Ignores}, func(c *engine.Call) {
			k.Construct(c, c.Arg(0), k.Open(c, c.Arg(1)).checkedSlice("substr", c.Uint(2), c.Uint(3)))
		})
	}
	if own == nil {
		own = k.standard(sig)
	}
	if own == nil || !mangled.Takes(g, 1+Words(sig.Params)) {
		return engine.Known(engine.AllEscape, nil)
	}
	this := engine.Escapes
	if sig.Const && yieldsNoPointer(sig.Name) {
		this = engine.ReadsDeep
	}
	return engine.Known(usesOf(this, sig.Params), func(c *engine.Call) {
		a := &mangled.Args{Call: c}
		s := k.Raw(c, a.Next())
		c.Return(s.At)
		own(a, s)
	})
}

func yieldsNoPointer(member string) bool {
	return searchOf(member) != nil || slices.Contains([]string{"size", "length", "capacity", "empty", "compare", "copy"}, member)
}

func (k Kind) standard(sig mangled.Signature) Method {
	params := sig.Params
	switch sig.Name {
	case "basic_string":
		return k.Constructor(params)
	case "append", "operator+=", "push_back":
		return k.Edit("append", params, (*String).Append)
	case "assign", "operator=":
		return k.Edit("assign", params, (*String).Assign)
	case "insert":
		return k.insert(params)
	case "replace":
		return k.replace(params)
	case "erase":
		return erase(params)
	case "compare":
		return k.compare(params)
	}
	if find := searchOf(sig.Name); find != nil {
		return k.search(params, find)
	}
	if run := simple(sig.Member()); run != nil {
		return Opened(run)
	}
	return nil
}

// Constructor returns the constructor that copies the characters that its parameters name, or nil.
func (k Kind) Constructor(params []string) Method {
	if last := len(params) - 1; last >= 0 && params[last] == "allocator const&" {
		params = params[:last]
	}
	read := k.operand("basic_string", params)
	if read == nil {
		return nil
	}
	return func(a *mangled.Args, s *String) { k.Construct(a.Call, s.At, read(a)) }
}

// Edit returns the member that applies the characters that its parameters name, or nil.
func (k Kind) Edit(member string, params []string, apply func(*String, Text)) Method {
	read := k.operand(member, params)
	if read == nil {
		return nil
	}
	return Opened(func(a *mangled.Args, s *String) { apply(s, read(a)) })
}

func (k Kind) insert(params []string) Method {
	if len(params) < 2 {
		return nil
	}
	read, blamed := k.operand("insert", params[1:]), "replace" // which libstdc++ forwards to
	if read == nil {
		return nil
	}
	if params[1] == "size" {
		blamed = "insert"
	}
	return Opened(func(a *mangled.Args, s *String) {
		pos, text := s.position(a, params[0]), read(a)
		s.Check(blamed, pos)
		s.Replace(pos, 0, text)
		if params[0] == "iterator" {
			a.Return(s.Char(pos))
		}
	})
}

func (k Kind) replace(params []string) Method {
	if len(params) < 3 {
		return nil
	}
	read := k.operand("replace", params[2:])
	if read == nil {
		return nil
	}
	return Opened(func(a *mangled.Args, s *String) {
		pos, n := s.span(a, params[0])
		text := read(a)
		s.Replace(pos, s.checkedSlice("replace", pos, n).Length, text)
	})
}

func erase(params []string) Method {
	if len(params) == 0 {
		return nil
	}
	return Opened(func(a *mangled.Args, s *String) {
		var pos, n uint64
		if len(params) == 1 {
			pos, n = s.position(a, params[0]), 1
		} else {
			pos, n = s.span(a, params[0])
		}
		s.Replace(pos, s.checkedSlice("erase", pos, n).Length, Text{})
		if params[0] == "iterator" {
			a.Return(s.Char(pos))
		}
	})
}

// simple returns the members that are not overloaded on the ways to name characters.
func simple(member string) Method {
	switch member {
	case "~basic_string()":
		return func(_ *mangled.Args, s *String) { s.Dispose() }
	case "size()", "length()":
		return func(a *mangled.Args, s *String) { a.ReturnUint(s.Length) }
	case "capacity()":
		return func(a *mangled.Args, s *String) { a.ReturnUint(s.Capacity) }
	case "empty()":
		return func(a *mangled.Args, s *String) { a.ReturnUint(1 - min(s.Length, 1)) }
	case "data()", "c_str()", "begin()", "cbegin()", "front()":
		return func(a *mangled.Args, s *String) { a.Return(s.Data) }
	case "end()", "cend()":
		return func(a *mangled.Args, s *String) { a.Return(s.Char(s.Length)) }
	case "back()":
		return func(a *mangled.Args, s *String) { a.Return(s.Char(s.last())) }
	case "operator[](size)":
		return func(a *mangled.Args, s *String) { a.Return(cxxabi.Offset(a.Call, s.Char(a.NextUint()), 0)) }
	case "at(size)":
		return at
	case "clear()":
		return func(_ *mangled.Args, s *String) { s.SetLength(0) }
	case "pop_back()":
		return func(_ *mangled.Args, s *String) { s.SetLength(s.last()) }
	case "resize(size)":
		return func(a *mangled.Args, s *String) { s.resize(a.NextUint(), engine.Value{}) }
	case "resize(size, char)":
		return func(a *mangled.Args, s *String) { s.resize(a.NextUint(), a.Next()) }
	case "copy(char*, size, size)":
		return copyOut
	}
	return nil
}

func (s *String) last() uint64 {
	if s.Length == 0 {
		s.Call.Refuse(engine.UndefinedBehavior, "@%s is called on an empty string", s.Call.Func.Name)
	}
	return s.Length - 1
}

func at(a *mangled.Args, s *String) {
	i := a.NextUint()
	if i >= s.Length {
		s.throwOutOfRange("at", i)
	}
	a.Return(s.Char(i))
}

func (s *String) resize(n uint64, char engine.Value) {
	if n > s.Length {
		s.Append(Repeat(char, n-s.Length))
	} else {
		s.SetLength(n)
	}
}

func copyOut(a *mangled.Args, s *String) {
	target, n := a.Next(), a.NextUint()
	text := s.checkedSlice("copy", a.NextUint(), n)
	s.Put(target, text)
	a.ReturnUint(text.Length)
}
