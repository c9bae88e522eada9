package libcxx

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/cxxstring"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// stringLayout is three words. If the lowest bit is set they are the size of the buffer, the length
// and the pointer; if not, the first byte is twice the length, and the characters follow.
type stringLayout struct {
	// pointerFirst is the mirror image, of ABI version 2: the words are in the other order, the highest
	// bit of the last byte marks a long string, and a short one has its length in that byte.
	pointerFirst   bool
	releaseIsKnown func() bool
}

// hasDefaultStrings excludes Apple's ARM targets, which order the words the other way, and Windows.
func hasDefaultStrings(m *ir.Module) bool {
	return !strings.Contains(m.Triple, "windows") && (!strings.Contains(m.Triple, "apple") || m.Arch() == "x86_64")
}

// The releases that round a buffer's size in the same way, and pass it to operator delete.
const oldestRelease, newestRelease = 19, 22

// releaseIsKnown finds the library's release in the tag that its inline functions carry, such as B8ne190107.
func releaseIsKnown(m *ir.Module) bool {
	tag := regexp.MustCompile(`St3__[12].*B[7-9][a-z]{1,3}(\d\d)\d{4}`)
	for _, g := range m.Globals {
		if match := tag.FindStringSubmatch(g.Name); match != nil {
			release, _ := strconv.Atoi(match[1])
			return oldestRelease <= release && release <= newestRelease
		}
	}
	return false
}

func (l stringLayout) Local(s *cxxstring.String) (engine.Value, uint64) {
	capacity := (3*s.Call.PointerSize()-1)/s.Unit - 1
	if l.pointerFirst {
		return s.At, capacity
	}
	return s.At.Add(s.Unit), capacity
}

// stringFields are the places of one string's fields.
type stringFields struct {
	short, size, length, data engine.Value
	shortMark, longMark       uint64 // the bit that marks a long string, within short and within size
	scale                     uint64 // what a short string's length is multiplied by
}

func (l stringLayout) fields(s *cxxstring.String) stringFields {
	word := s.Call.PointerSize()
	first, second, third := s.At, s.At.Add(word), s.At.Add(2*word)
	if l.pointerFirst {
		return stringFields{short: third.Add(word - 1), size: third, length: second, data: first, shortMark: 0x80, longMark: 1 << (8*word - 1), scale: 1}
	}
	return stringFields{short: first, size: first, length: second, data: third, shortMark: 1, longMark: 1, scale: 2}
}

func (l stringLayout) Load(s *cxxstring.String) {
	c, word, f := s.Call, s.Call.PointerSize(), l.fields(s)
	short := c.LoadUint(f.short, 1)
	if s.OnHeap = short&f.shortMark != 0; !s.OnHeap {
		s.Data, s.Capacity = l.Local(s)
		s.Length = short / f.scale
		return
	}
	s.Capacity, s.Length = c.LoadUint(f.size, word)&^f.longMark-1, c.LoadUint(f.length, word)
	s.Data = cxxabi.Exact(c, c.LoadPointer(f.data))
}

func (l stringLayout) Store(s *cxxstring.String) {
	c, word, f := s.Call, s.Call.PointerSize(), l.fields(s)
	if !s.OnHeap {
		c.StoreUint(f.short, 1, f.scale*s.Length)
		return
	}
	c.StoreUint(f.size, word, (s.Capacity+1)|f.longMark)
	c.StoreUint(f.length, word, s.Length)
	c.StorePointer(f.data, s.Data)
}

func (l stringLayout) Grow(s *cxxstring.String, n, old uint64) uint64 {
	if !l.releaseIsKnown() {
		s.Call.Refuse(engine.ExternalCall, "@%s, whose capacities are known only for libc++ %d to %d",
			s.Call.Func.Name, oldestRelease, newestRelease)
	}
	capacity := ir.AlignUp(max(n, 2*old)+1, 8/s.Unit) - 1
	if _, local := l.Local(s); capacity == local+1 {
		capacity += l.fields(s).scale
	}
	return capacity
}

func (l stringLayout) Free(s *cxxstring.String) {
	if l.releaseIsKnown() {
		cxxabi.DeleteSized(s.Call, s.Data, (s.Capacity+1)*s.Unit)
	} else {
		cxxabi.DeleteEitherWay(s.Call, s.Data)
	}
}

func (stringLayout) OutOfRange(s *cxxstring.String, member string, _ uint64) string {
	if twoRanges := s.Call.NumArgs() == 6; member == "compare" && twoRanges {
		return "string_view::substr"
	}
	return "basic_string"
}

func (stringLayout) CompareLengths(a, b uint64) int64 { return int64(cmp.Compare(a, b)) }

func stringFunction(kind cxxstring.Kind, g *ir.Global, sig mangled.Signature) *engine.Model {
	switch {
	case sig.Scope == "string":
		return kind.Model(g, sig, ownMember(kind, sig))
	case sig.Wide:
		return nil
	case sig.Scope == "std::"+sig.Name && sig.Member() == sig.Name+"(string const&)":
		return cxxabi.Constructor(sig.Name, func(c *engine.Call, p engine.Value) []byte { return c.CString(kind.Open(c, p).Data) })
	case sig.Scope != "std::__1":
		return nil
	case sig.Member() == "operator+(char const*, string const&)":
		return engine.Known(engine.Uses{engine.Escapes, engine.Reads, engine.ReadsDeep}, func(c *engine.Call) {
			result, left, right := kind.Raw(c, c.Arg(0)), kind.Terminated(c, c.Arg(1)), kind.Open(c, c.Arg(2)).Text()
			result.Prepare(left.Length + right.Length)
			result.Append(left)
			result.Append(right)
		})
	}
	return conversion(kind, g, sig.Name)
}

// ownMember returns the members that the standard leaves to the library, or does not have.
func ownMember(kind cxxstring.Kind, sig mangled.Signature) cxxstring.Method {
	switch sig.Member() {
	case "__init(char const*, size)", "__init(size, char)", "__init_copy_ctor_external(char const*, size)":
		return kind.Constructor(sig.Params)
	case "__assign_external(char const*)", "__assign_external(char const*, size)", "__assign_no_alias(char const*, size)":
		return kind.Edit("assign", sig.Params, (*cxxstring.String).Assign)
	case "__erase_external_with_move(size, size)":
		return cxxstring.Opened(func(a *mangled.Args, s *cxxstring.String) {
			pos := a.NextUint() // which the caller has checked
			s.Replace(pos, s.Slice(pos, a.NextUint()).Length, cxxstring.Text{})
		})
	case "reserve(size)":
		return cxxstring.Opened(func(a *mangled.Args, s *cxxstring.String) {
			if n := a.NextUint(); n > s.Capacity {
				s.Reallocate(n, 0)
			}
		})
	case "__grow_by(size, size, size, size, size, size)":
		return cxxstring.Opened(func(a *mangled.Args, s *cxxstring.String) { growBy(a, s, false) })
	case "__grow_by_and_replace(size, size, size, size, size, size, char const*)":
		return cxxstring.Opened(func(a *mangled.Args, s *cxxstring.String) { growBy(a, s, true) })
	}
	return nil
}

// growBy moves to a larger buffer, with a gap that it fills or leaves to the caller.
func growBy(a *mangled.Args, s *cxxstring.String, fill bool) {
	old, more := a.NextUint(), a.NextUint()
	s.Length = a.NextUint()
	pos, cut, text := a.NextUint(), a.NextUint(), cxxstring.Text{Length: a.NextUint()}
	if fill {
		text.At = a.Next()
	}
	s.Regrow(old+more, old, pos, cut, text)
	s.SetLength(s.Length - cut + text.Length)
}
