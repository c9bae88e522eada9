package cformat

import (
	"fmt"
	"slices"
	"strings"
)

// An Input is text that can be read with one byte of lookahead.
type Input interface {
	// Peek returns the next byte, or false at the end.
	Peek() (byte, bool)
	// Skip consumes the byte that Peek returned.
	Skip()
}

// A Field is the text that one scanf conversion matched.
type Field struct {
	Verb   byte
	Length Length
	Text   []byte // for a number, what [ParseInt] or [ParseFloat] is to read
	Offset int    // how many bytes have been consumed; the value of %n
	// Discarded marks a conversion with *. It stores nothing, but its number is still converted.
	Discarded bool
}

// IsInteger reports whether the conversion reads an integer.
func (f Field) IsInteger() bool { return strings.IndexByte("diouxX", f.Verb) >= 0 }

// IsFloat reports whether the conversion reads a float.
func (f Field) IsFloat() bool { return strings.IndexByte("eEfFgGaA", f.Verb) >= 0 }

// Base returns the base of an integer conversion.
func (f Field) Base() int {
	switch f.Verb {
	case 'i':
		return 0
	case 'o':
		return 8
	case 'x', 'X':
		return 16
	}
	return 10
}

// A Scan is the outcome of scanf.
type Scan struct {
	Fields []Field // those that matched, in order
	Result int     // what scanf returns
	// BadNumber says that the scan ended at text that is not the number that the format asks for.
	BadNumber bool
	// Disputed says that libraries or their versions differ on this input, as on "1e+" for %f.
	Disputed bool
}

type scanner struct {
	Scan
	format   cursor
	in       Input
	consumed int
	ended    bool // the input ran out where a directive needed more

	field []byte // the conversion in progress
	room  int    // how many more bytes it may take
}

// Scanf matches input against a format. A conversion that C does not define is an error, and so are
// %p and the wide ones.
func Scanf(in Input, format []byte) (Scan, error) {
	s := scanner{format: cursor{text: format}, in: in}
	for matched := true; matched && !s.format.done(); {
		switch b := s.format.next(); {
		case IsSpace(b):
			s.skipSpace()
		case b != '%':
			matched = s.literal(b)
		case s.format.accept("%"):
			s.skipSpace()
			matched = s.literal(b)
		default:
			var err error
			if matched, err = s.conversion(); err != nil {
				return Scan{}, err
			}
		}
	}
	if s.ended && s.Result == 0 {
		s.Result = -1
		// C counts a discarded conversion as done, and glibc does not.
		s.Disputed = s.Disputed || slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Discarded })
	}
	return s.Scan, nil
}

func (s *scanner) skipSpace() {
	for b, ok := s.in.Peek(); ok && IsSpace(b); b, ok = s.in.Peek() {
		s.in.Skip()
		s.consumed++
	}
}

func (s *scanner) begin(room int) bool {
	_, ok := s.in.Peek()
	s.field, s.room, s.ended = nil, room, !ok
	return ok
}

// take adds the next byte to the field if there is room and it passes a test.
func (s *scanner) take(wanted func(byte) bool) bool {
	if s.room == 0 {
		return false
	}
	b, ok := s.in.Peek()
	if !ok || !wanted(b) {
		return false
	}
	s.in.Skip()
	s.field, s.room, s.consumed = append(s.field, b), s.room-1, s.consumed+1
	return true
}

func (s *scanner) takeAll(wanted func(byte) bool) (took bool) {
	for s.take(wanted) {
		took = true
	}
	return took
}

// takeOneOf takes one of some lower-case bytes, in either case.
func (s *scanner) takeOneOf(set string) bool {
	return s.take(func(b byte) bool { return strings.IndexByte(set, ToLower(b)) >= 0 })
}

func (s *scanner) takeDigits(base int) bool {
	return s.takeAll(func(b byte) bool { return digitValue(b) < base })
}

// takeWord takes as much of word as the input spells, and returns how much that is.
func (s *scanner) takeWord(word string) (n int) {
	for n < len(word) && s.takeOneOf(word[n:n+1]) {
		n++
	}
	return n
}

func (s *scanner) literal(want byte) bool {
	return s.begin(1) && s.take(func(b byte) bool { return b == want })
}

func (s *scanner) conversion() (matched bool, err error) {
	start := s.format.at - 1
	discard, width := s.format.accept("*"), s.format.count()
	f := Field{Length: s.format.length(), Verb: s.format.next(), Discarded: discard}
	match := s.matcher(f)
	// To glibc's scanf from before C99, %as and its kin ask for a new string.
	s.Disputed = s.Disputed || f.Verb == 'a' && strings.IndexByte("sS[", s.format.peek(0)) >= 0
	switch {
	case match == nil:
		return false, fmt.Errorf("the conversion %q is not supported", s.format.text[start:min(s.format.at, len(s.format.text))])
	case width == 0 && f.Verb == 'c':
		width = 1
	case width == 0:
		width = hugeCount
	}
	if strings.IndexByte("cn[", f.Verb) < 0 {
		s.skipSpace()
	}
	if f.Verb != 'n' && (!s.begin(width) || !match()) {
		s.BadNumber = !s.ended && (f.IsInteger() || f.IsFloat())
		return false, nil
	}
	f.Text, f.Offset = s.field, s.consumed
	if s.Fields = append(s.Fields, f); !discard && f.Verb != 'n' {
		s.Result++
	}
	return true, nil
}

func (s *scanner) matcher(f Field) func() bool {
	switch {
	case (f.IsInteger() || f.Verb == 'n') && f.Length != LongDouble:
		return func() bool { return s.integer(f.Base()) }
	case f.IsFloat() && (f.Length == Default || f.Length == Long || f.Length == LongDouble):
		return s.float
	case f.Length != Default:
	case f.Verb == 's':
		return func() bool { return s.takeAll(func(b byte) bool { return !IsSpace(b) }) }
	case f.Verb == 'c':
		return func() bool {
			s.takeAll(func(byte) bool { return true })
			s.Disputed = s.Disputed || s.room > 0
			return true
		}
	case f.Verb == '[':
		if set := s.set(); set != nil {
			return func() bool { return s.takeAll(set) }
		}
	}
	return nil
}

// set reads the rest of a %[…] conversion, or returns nil if it does not end.
func (s *scanner) set() func(byte) bool {
	var members [256]bool
	f := &s.format
	negated := f.accept("^")
	for first := true; first || !f.accept("]"); first = false {
		if f.done() {
			return nil
		}
		b := f.next()
		members[b] = true
		if b == '-' && !first && f.peek(0) != ']' {
			low, high := int(f.peek(-2)), int(f.peek(0))
			members[b], s.Disputed = low > high, s.Disputed || low > high
			for ; low <= high; low++ {
				members[low] = true
			}
		}
	}
	return func(b byte) bool { return members[b] != negated }
}

func (s *scanner) integer(base int) bool {
	s.takeOneOf("+-")
	zero, prefixed := s.takeOneOf("0"), false
	if zero && (base == 0 || base == 16) {
		next, _ := s.in.Peek()
		s.Disputed = s.Disputed || base == 0 && ToLower(next) == 'b'
		prefixed = s.takeOneOf("x")
	}
	switch {
	case prefixed:
		base = 16
	case base == 0 && zero:
		base = 8
	case base == 0:
		base = 10
	}
	digits := s.takeDigits(base)
	s.Disputed = s.Disputed || prefixed && !digits
	return zero || digits
}

func (s *scanner) float() bool {
	s.takeOneOf("+-")
	if n := s.takeWord("infinity"); n > 0 {
		s.Disputed = s.Disputed || n != len("inf") && n != len("infinity")
		return n == len("inf") || n == len("infinity")
	}
	if n := s.takeWord("nan"); n > 0 {
		s.Disputed = true
		return n == len("nan")
	}
	base, exponentMark, digits := 10, "e", s.takeOneOf("0")
	if digits && s.takeOneOf("x") {
		base, exponentMark, digits = 16, "p", false
	}
	digits = s.takeDigits(base) || digits
	digits = s.takeOneOf(".") && s.takeDigits(base) || digits
	if !digits {
		s.Disputed = s.Disputed || base == 16
		return false
	}
	if s.takeOneOf(exponentMark) {
		s.takeOneOf("+-")
		s.Disputed = !s.takeDigits(10) || s.Disputed
	}
	return true
}
