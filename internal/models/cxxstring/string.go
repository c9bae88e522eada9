// Package cxxstring models what std::basic_string is in every library: a short string kept in place
// or a long one on the heap, and the standard's many overloads of a few operations. A [Library]
// supplies the layout and the growth policy.
package cxxstring

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/memory"
)

// A Library is one implementation of std::basic_string.
type Library interface {
	// Load sets s's Data, Length, Capacity and OnHeap from the object.
	Load(s *String)
	// Store writes them to the object.
	Store(s *String)
	// Local returns the buffer within the object, and its capacity.
	Local(s *String) (engine.Value, uint64)
	// Grow returns the capacity that is allocated for at least n characters when old is outgrown.
	Grow(s *String, n, old uint64) uint64
	// Free frees s's heap buffer.
	Free(s *String)
	// OutOfRange returns the message for a position past the end, given to the named member.
	OutOfRange(s *String, member string, pos uint64) string
	// CompareLengths orders two strings of which one starts with the other.
	CompareLengths(a, b uint64) int64
}

// A Kind is a library's string of one character type.
type Kind struct {
	Library Library
	Unit    uint64 // the size of a character
}

// KindOf returns the kind of string whose characters are char, or wchar_t if wide.
func KindOf(library Library, wide bool) Kind {
	if wide {
		return Kind{library, 4}
	}
	return Kind{library, 1}
}

// A String is a string object and a copy of its fields. Lengths count characters.
type String struct {
	Kind
	Call *engine.Call
	At   engine.Value

	Data             engine.Value
	Length, Capacity uint64
	OnHeap           bool
}

// longest is below every library's max_size, so that no model has a length_error to throw.
const longest = 1 << 27

// Open reads the string at p.
func (k Kind) Open(c *engine.Call, p engine.Value) *String {
	s := k.Raw(c, p)
	k.Library.Load(s)
	return s
}

// Raw returns the object at p without reading it.
func (k Kind) Raw(c *engine.Call, p engine.Value) *String { return &String{Kind: k, Call: c, At: p} }

// Construct makes the object at p a copy of text.
func (k Kind) Construct(c *engine.Call, p engine.Value, text Text) *String {
	s := k.Raw(c, p)
	s.Prepare(text.Length)
	s.Put(s.Data, text)
	s.SetLength(text.Length)
	return s
}

// Prepare gives a new object room for n characters. The caller fills it and sets the length.
func (s *String) Prepare(n uint64) {
	s.Data, s.Capacity = s.Library.Local(s)
	if s.OnHeap = n > s.Capacity; s.OnHeap {
		s.Data, s.Capacity = s.Allocate(n, 0)
	}
}

// Allocate returns a buffer for at least n characters that takes over from one of capacity old.
func (s *String) Allocate(n, old uint64) (data engine.Value, capacity uint64) {
	s.checkLength(n)
	capacity = s.Library.Grow(s, n, old)
	return cxxabi.New(s.Call, (capacity+1)*s.Unit), capacity
}

func (s *String) checkLength(n uint64) {
	if n > longest {
		s.Call.Refuse(engine.MemoryLimit, "a string of %d characters", n)
	}
}

// Dispose frees the heap buffer, if there is one.
func (s *String) Dispose() {
	if s.OnHeap {
		s.Library.Free(s)
	}
}

// Char returns the address of character i.
func (s *String) Char(i uint64) engine.Value { return s.Data.Add(i * s.Unit) }

// SetLength ends the string after n characters and stores its fields.
func (s *String) SetLength(n uint64) {
	s.Length = n
	s.Library.Store(s)
	s.Call.StoreUint(s.Char(n), s.Unit, 0)
}

// Replace puts text, which may lie within s, in place of cut characters at pos.
func (s *String) Replace(pos, cut uint64, text Text) {
	s.checkLength(text.Length)
	length := s.Length - cut + text.Length
	if length > s.Capacity {
		s.Regrow(length, s.Capacity, pos, cut, text)
	} else {
		s.Splice(s.Char(pos), cut, text, s.Length-pos-cut)
	}
	s.SetLength(length)
}

// Splice puts text in place of cut characters at p, and moves the tail characters that follow them.
func (s *String) Splice(p engine.Value, cut uint64, text Text, tail uint64) {
	if tail > 0 && text.At.Kind() == memory.Pointer && text.At.Tag == p.Tag {
		text = Text{Length: text.Length, bytes: s.Call.Read(text.At, text.Length*s.Unit)}
	}
	s.Put(p.Add(text.Length*s.Unit), Text{At: p.Add(cut * s.Unit), Length: tail})
	s.Put(p, text)
}

// Append adds text to the end.
func (s *String) Append(text Text) { s.Replace(s.Length, 0, text) }

// Assign replaces the contents.
func (s *String) Assign(text Text) { s.Replace(0, s.Length, text) }

// Regrow is [String.Replace] into a new buffer, as [String.Allocate] sizes it. It stores no field.
func (s *String) Regrow(n, old, pos, cut uint64, text Text) {
	data, capacity := s.Allocate(n, old)
	s.Put(data, s.Slice(0, pos))
	s.Put(data.Add(pos*s.Unit), text)
	s.Put(data.Add((pos+text.Length)*s.Unit), s.Slice(pos+cut, s.Length))
	s.Dispose()
	s.Data, s.Capacity, s.OnHeap = data, capacity, true
}

// Reallocate moves the contents to a new buffer, as [String.Allocate] sizes it.
func (s *String) Reallocate(n, old uint64) {
	s.Regrow(n, old, s.Length, 0, Text{})
	s.SetLength(s.Length)
}

// A Text is a run of characters: those At an address, a repeated one, or bytes of a model's own.
// With a Length alone it is a gap that the caller fills.
type Text struct {
	At     engine.Value
	Length uint64

	repeated *engine.Value
	bytes    []byte
}

// Repeat returns n copies of a character, which need not be known until run time.
func Repeat(char engine.Value, n uint64) Text { return Text{Length: n, repeated: &char} }

// Bytes returns narrow characters as a text.
func Bytes(b []byte) Text { return Text{Length: uint64(len(b)), bytes: b} }

// Slice returns at most n characters from pos.
func (s *String) Slice(pos, n uint64) Text {
	return Text{At: s.Char(pos), Length: min(n, s.Length-pos)}
}

// Text returns all the characters.
func (s *String) Text() Text { return s.Slice(0, s.Length) }

// Bytes returns the contents.
func (s *String) Bytes() []byte { return s.Call.Read(s.Data, s.Length*s.Unit) }

// Put writes text at p.
func (s *String) Put(p engine.Value, text Text) {
	switch c := s.Call; {
	case text.Length == 0:
	case text.bytes != nil:
		c.Write(p, text.bytes)
	case text.repeated != nil && s.Unit == 1 && text.repeated.Kind() == memory.Plain:
		c.Fill(p, byte(text.repeated.Bits), text.Length)
	case text.repeated != nil:
		for i := range text.Length {
			c.Store(p.Add(i*s.Unit), s.Unit, *text.repeated)
		}
	case !text.At.IsNull():
		c.Copy(p, text.At, text.Length*s.Unit)
	}
}

// Terminated returns the characters at p up to a zero.
func (k Kind) Terminated(c *engine.Call, p engine.Value) Text {
	if k.Unit == 1 {
		return Text{At: p, Length: uint64(len(c.CString(p)))}
	}
	text := Text{At: p}
	for c.LoadUint(p.Add(text.Length*k.Unit), k.Unit) != 0 {
		text.Length++
	}
	return text
}

// Range returns the characters between two pointers.
func (k Kind) Range(c *engine.Call, start, end engine.Value) Text {
	return Text{At: start, Length: cxxabi.Distance(c, start, end) / k.Unit}
}

// chars returns the values of a text's characters.
func (k Kind) chars(c *engine.Call, text Text) []uint32 {
	if text.repeated != nil {
		return slices.Repeat([]uint32{uint32(c.Plain(*text.repeated))}, int(text.Length))
	}
	var chars []uint32
	for i := range text.Length {
		chars = append(chars, uint32(c.LoadUint(text.At.Add(i*k.Unit), k.Unit)))
	}
	return chars
}

// Check throws std::out_of_range if pos, given to the named member, is past the end.
func (s *String) Check(member string, pos uint64) {
	if pos > s.Length {
		s.throwOutOfRange(member, pos)
	}
}

func (s *String) throwOutOfRange(member string, pos uint64) {
	cxxabi.Throw(s.Call, "out_of_range", s.Library.OutOfRange(s, member, pos))
}
