package libstdcxx

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/mangled"
	"github.com/globalopt/globalopt/memory"
)

// stringLayout is a pointer, a length, and 16 bytes that hold a short string or else the capacity.
type stringLayout struct{}

var narrow = cxxstring.KindOf(stringLayout{}, false)

func lengthField(s *cxxstring.String) engine.Value { return s.At.Add(s.Call.PointerSize()) }
func localBuffer(s *cxxstring.String) engine.Value { return s.At.Add(2 * s.Call.PointerSize()) }

func (stringLayout) Local(s *cxxstring.String) (engine.Value, uint64) {
	return localBuffer(s), 15 / s.Unit
}

// loadData reads no other field, since a constructor may not have set them yet.
func loadData(s *cxxstring.String) {
	s.Data = cxxabi.Exact(s.Call, s.Call.LoadPointer(s.At))
	s.OnHeap = s.Data != cxxabi.Exact(s.Call, localBuffer(s))
}

func (l stringLayout) Load(s *cxxstring.String) {
	c := s.Call
	loadData(s)
	s.Length = c.LoadUint(lengthField(s), c.PointerSize())
	if _, s.Capacity = l.Local(s); s.OnHeap {
		s.Capacity = c.LoadUint(localBuffer(s), c.PointerSize())
	}
}

func (stringLayout) Store(s *cxxstring.String) {
	c := s.Call
	c.StorePointer(s.At, s.Data)
	c.StoreUint(lengthField(s), c.PointerSize(), s.Length)
	if s.OnHeap {
		c.StoreUint(localBuffer(s), c.PointerSize(), s.Capacity)
	}
}

func (stringLayout) Grow(_ *cxxstring.String, n, old uint64) uint64 {
	if n > old {
		return max(n, 2*old)
	}
	return n
}

func (stringLayout) Free(s *cxxstring.String) { cxxabi.Delete(s.Call, s.Data) }

func (stringLayout) OutOfRange(s *cxxstring.String, member string, pos uint64) string {
	place := "basic_string::" + member
	switch hasCountAndAllocator := s.Call.NumArgs() == 5; {
	case member == "at":
		return fmt.Sprintf("%s: __n (which is %d) >= this->size() (which is %d)", place, pos, s.Length)
	case member == "basic_string" && hasCountAndAllocator:
		place = "string::string"
	}
	return fmt.Sprintf("%s: __pos (which is %d) > this->size() (which is %d)", place, pos, s.Length)
}

func (stringLayout) CompareLengths(a, b uint64) int64 {
	return min(max(int64(a-b), math.MinInt32), math.MaxInt32)
}

func stringMember(m *ir.Module, g *ir.Global) *engine.Model {
	sig, _ := mangled.Parse(g.Name, classNames, nestedNames, mangled.Sizes)
	if sig.Wide && strings.Contains(m.Triple, "windows") { // its wchar_t has 16 bits
		return engine.Known(engine.AllEscape, nil)
	}
	kind := cxxstring.KindOf(stringLayout{}, sig.Wide)
	if sig.Scope == "view" && !strings.Contains(g.Name, "__sv_wrapper") {
		return nil
	}
	if run := staticMember(kind, sig); run != nil && mangled.Takes(g, cxxstring.Words(sig.Params)) {
		return engine.Known(engine.AllEscape, func(c *engine.Call) { run(&mangled.Args{Call: c}) })
	}
	switch {
	case sig.Name == "get_allocator":
		return cxxabi.Trivial()
	case slices.Contains([]string{"rbegin", "crbegin", "rend", "crend"}, sig.Name) && mangled.Takes(g, 2):
		return engine.Known(engine.AllEscape, func(c *engine.Call) {
			s := kind.Open(c, c.Arg(1))
			c.StorePointer(c.Arg(0), s.Char(s.Length*bit(strings.HasSuffix(sig.Name, "begin"))))
		})
	case sig.Name == "_M_construct" && len(sig.Params) == 3 && sig.Params[2] == "std::forward_iterator_tag":
		sig.Params = sig.Params[:2]
		return kind.Model(g, sig, kind.Constructor(sig.Params))
	}
	own := fieldMember(sig.Member())
	if own == nil {
		own = ownMember(kind, sig)
	}
	model := kind.Model(g, sig, own)
	model.Effects.CallsNothing = model.Eval != nil
	if model.Eval != nil && sig.Scope == "string" && slices.Contains(wholeEdits, sig.Name) {
		model.Effects.StringSize = 2*m.Layout.PointerSize() + 16
	}
	return model
}

// wholeEdits are the members that take a string from one valid state to another, and give no other object its address.
var wholeEdits = strings.Fields(`basic_string ~basic_string operator= operator+= assign append push_back reserve resize clear
	_M_assign _M_append _M_replace _M_replace_aux _M_erase _M_mutate _M_dispose`)

// replacement models the test for an operand that lies within the string, which C++20 code defines itself.
func replacement(m *ir.Module, name string) *engine.Model {
	const prefix = "_ZNKSt7__cxx1112basic_stringI"
	wide := name == prefix+"wSt11char_traitsIwESaIwEE11_M_disjunctEPKw" && !strings.Contains(m.Triple, "windows")
	if !wide && name != prefix+"cSt11char_traitsIcESaIcEE11_M_disjunctEPKc" {
		return nil
	}
	return cxxabi.Replacement(engine.AllEscape, func(c *engine.Call) bool {
		s := cxxstring.KindOf(stringLayout{}, wide).Open(c, c.Arg(0))
		return !cxxabi.Within(c, c.Arg(1), s.Data, s.Length*s.Unit+1)
	})
}

func staticMember(kind cxxstring.Kind, sig mangled.Signature) func(*mangled.Args) {
	switch sig.Name {
	case "_S_copy_chars":
		return func(a *mangled.Args) {
			kind.Raw(a.Call, engine.Value{}).Put(a.Next(), kind.Range(a.Call, a.Next(), a.Next()))
		}
	case "_S_copy", "_S_move":
		return func(a *mangled.Args) { kind.Raw(a.Call, engine.Value{}).Put(a.Next(), kind.Counted(a)) }
	case "_S_to_string_view":
		return func(a *mangled.Args) { a.Return(a.Next(), a.Next()) }
	}
	return nil
}

// fieldMember returns the members that touch single fields, perhaps of a half-built string.
func fieldMember(member string) cxxstring.Method {
	switch member {
	case "_M_data()":
		return func(a *mangled.Args, s *cxxstring.String) { a.Return(a.LoadPointer(s.At)) }
	case "_M_data(char*)", "_Alloc_hider(char*, allocator const&)", "_Alloc_hider(char*, allocator&&)":
		return func(a *mangled.Args, s *cxxstring.String) { a.StorePointer(s.At, a.Next()) }
	case "_M_local_data()":
		return func(a *mangled.Args, s *cxxstring.String) { a.Return(localBuffer(s)) }
	case "_M_length(size)":
		return func(a *mangled.Args, s *cxxstring.String) { a.StorePointer(lengthField(s), a.Next()) }
	case "_M_capacity(size)":
		return func(a *mangled.Args, s *cxxstring.String) { a.StorePointer(localBuffer(s), a.Next()) }
	case "_M_set_length(size)":
		return func(a *mangled.Args, s *cxxstring.String) {
			loadData(s)
			n := a.NextUint()
			a.StoreUint(lengthField(s), a.PointerSize(), n)
			a.StoreUint(s.Char(n), s.Unit, 0)
		}
	case "_M_is_local()":
		return func(a *mangled.Args, s *cxxstring.String) {
			loadData(s)
			a.ReturnBool(!s.OnHeap)
		}
	case "_M_dispose()", "_M_destroy(size)":
		return func(_ *mangled.Args, s *cxxstring.String) {
			loadData(s)
			s.Dispose()
		}
	case "_M_create(size&, size)":
		return func(a *mangled.Args, s *cxxstring.String) {
			wanted := a.Next()
			data, capacity := s.Allocate(a.LoadUint(wanted, a.PointerSize()), a.NextUint())
			a.StoreUint(wanted, a.PointerSize(), capacity)
			a.Return(data)
		}
	case "_M_replace_cold(char*, size, char const*, size, size)":
		return func(a *mangled.Args, s *cxxstring.String) {
			p, cut, text := a.Next(), a.NextUint(), s.Counted(a)
			s.Splice(p, cut, text, a.NextUint())
		}
	case "_M_get_allocator()": // an empty base, at the object's own address
		return func(*mangled.Args, *cxxstring.String) {}
	case "__sv_wrapper(view)":
		return func(a *mangled.Args, s *cxxstring.String) {
			a.StorePointer(s.At, a.Next())
			a.StorePointer(lengthField(s), a.Next())
		}
	}
	return nil
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// ownMember returns the members that the standard leaves to the library, or does not have.
func ownMember(kind cxxstring.Kind, sig mangled.Signature) cxxstring.Method {
	switch sig.Member() {
	case "_M_construct(size, char)", "_M_construct_aux_2(size, char)", "_M_construct(char const*, size)":
		return kind.Constructor(sig.Params)
	case "_M_append(char const*, size)":
		return kind.Edit("", sig.Params, (*cxxstring.String).Append)
	case "_M_assign(string const&)":
		return kind.Edit("", sig.Params, (*cxxstring.String).Assign)
	case "basic_string(view, allocator const&)":
		return func(a *mangled.Args, s *cxxstring.String) {
			length := a.NextUint()
			kind.Construct(a.Call, s.At, cxxstring.Text{At: a.Next(), Length: length})
		}
	case "basic_string(string&&)", "basic_string(string&&, allocator const&)":
		return func(a *mangled.Args, s *cxxstring.String) { moveConstruct(s, a.Next()) }
	}
	if run := editor(sig.Member()); run != nil {
		return cxxstring.Opened(run)
	}
	return nil
}

func editor(member string) cxxstring.Method {
	switch member {
	case "_M_replace(size, size, char const*, size)":
		return func(a *mangled.Args, s *cxxstring.String) { s.Replace(a.NextUint(), a.NextUint(), s.Counted(a)) }
	case "_M_replace_aux(size, size, size, char)":
		return func(a *mangled.Args, s *cxxstring.String) {
			pos, cut, n := a.NextUint(), a.NextUint(), a.NextUint()
			s.Replace(pos, cut, cxxstring.Repeat(a.Next(), n))
		}
	case "_M_erase(size, size)":
		return func(a *mangled.Args, s *cxxstring.String) { s.Replace(a.NextUint(), a.NextUint(), cxxstring.Text{}) }
	case "_M_mutate(size, size, char const*, size)":
		return func(a *mangled.Args, s *cxxstring.String) {
			pos, cut, text := a.NextUint(), a.NextUint(), cxxstring.Text{At: a.Next(), Length: a.NextUint()}
			s.Regrow(s.Length-cut+text.Length, s.Capacity, pos, cut, text)
			s.Library.Store(s)
		}
	case "reserve(size)":
		return func(a *mangled.Args, s *cxxstring.String) {
			if n := a.NextUint(); n > s.Capacity {
				s.Reallocate(n, s.Capacity)
			}
		}
	case "reserve()", "shrink_to_fit()":
		return shrink
	case "operator=(string&&)", "assign(string&&)":
		return func(a *mangled.Args, s *cxxstring.String) { moveAssign(s, a.Next()) }
	case "swap(string&)":
		return func(a *mangled.Args, s *cxxstring.String) {
			other := s.Open(a.Call, a.Next())
			ours, theirs := contentsOf(s), contentsOf(other)
			ours.moveTo(other)
			theirs.moveTo(s)
		}
	case "operator view()":
		return func(a *mangled.Args, s *cxxstring.String) { a.Return(memory.Bits(s.Length), s.Data) }
	case "assign(list)":
		return func(a *mangled.Args, s *cxxstring.String) {
			text := s.Counted(a)
			if s.Capacity < text.Length && text.Length < 2*s.Capacity { // older releases double it
				refuseByRelease(a.Call, "with a list a little longer than the capacity")
			}
			s.Assign(text)
		}
	case "max_size()":
		return maxSize
	}
	return nil
}

// contents is what a move takes from a string: its heap buffer, or a copy of its few characters.
type contents struct {
	cxxstring.String
	local []byte
}

func contentsOf(s *cxxstring.String) contents {
	if s.OnHeap {
		return contents{String: *s}
	}
	return contents{*s, s.Bytes()}
}

// moveTo overwrites s without freeing its buffer.
func (from contents) moveTo(s *cxxstring.String) {
	s.Data, s.Capacity, s.OnHeap = from.Data, from.Capacity, from.OnHeap
	if !s.OnHeap {
		s.Prepare(0)
		s.Call.Write(s.Data, from.local)
	}
	s.SetLength(from.Length)
}

func moveConstruct(s *cxxstring.String, source engine.Value) {
	contentsOf(s.Open(s.Call, source)).moveTo(s)
	s.Construct(s.Call, source, cxxstring.Text{})
}

// moveAssign gives the target's old heap buffer to the source.
func moveAssign(s *cxxstring.String, from engine.Value) {
	source := s.Open(s.Call, from)
	switch {
	case source.At == s.At:
	case source.OnHeap:
		old := contents{String: *s}
		old.Length = 0
		contentsOf(source).moveTo(s)
		old.moveTo(source)
	default:
		s.Assign(source.Text())
	}
	source.SetLength(0)
}

func shrink(_ *mangled.Args, s *cxxstring.String) {
	switch _, local := s.Library.Local(s); {
	case s.OnHeap && s.Length <= local:
		s.Construct(s.Call, s.At, s.Text())
		s.Dispose()
	case s.OnHeap && s.Length < s.Capacity:
		s.Reallocate(s.Length, 0)
	}
}
