// Package cformat converts between numbers and text as the C library does in the "C" locale,
// rounding to nearest: printf's conversions, strtol, strtod and scanf.
//
// It knows nothing of memory or of the target. Where C libraries disagree it follows glibc and
// says so, and the caller decides whether that is good enough.
package cformat

// IsSpace reports whether b is white space in the "C" locale.
func IsSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }

// digitValue returns what b is worth as a digit of a base up to 36, or 36.
func digitValue(b byte) int {
	switch b = ToLower(b); {
	case '0' <= b && b <= '9':
		return int(b - '0')
	case 'a' <= b && b <= 'z':
		return int(b-'a') + 10
	}
	return 36
}

// ToLower returns the lower-case form of an ASCII letter, and any other byte as it is.
func ToLower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// ToUpper is [ToLower] the other way.
func ToUpper(b byte) byte {
	if 'a' <= b && b <= 'z' {
		return b - 'a' + 'A'
	}
	return b
}

// A cursor walks through text.
type cursor struct {
	text []byte
	at   int
}

// peek returns the byte n places ahead, or zero past the end.
func (c *cursor) peek(n int) byte {
	if c.at+n < len(c.text) {
		return c.text[c.at+n]
	}
	return 0
}

func (c *cursor) done() bool { return c.at >= len(c.text) }

func (c *cursor) next() byte {
	b := c.peek(0)
	c.at++
	return b
}

// accept skips word if it comes next.
func (c *cursor) accept(word string) bool {
	for i := range len(word) {
		if c.peek(i) != word[i] {
			return false
		}
	}
	c.at += len(word)
	return true
}

// acceptAnyCase is accept for a lower-case word that may be written in any case.
func (c *cursor) acceptAnyCase(word string) bool {
	for i := range len(word) {
		if ToLower(c.peek(i)) != word[i] {
			return false
		}
	}
	c.at += len(word)
	return true
}

func (c *cursor) skipSpace() {
	for IsSpace(c.peek(0)) {
		c.at++
	}
}

// sign skips a sign and reports whether it was a minus.
func (c *cursor) sign() (negative bool) { return !c.accept("+") && c.accept("-") }

func (c *cursor) digits(base int) []byte {
	start := c.at
	for digitValue(c.peek(0)) < base {
		c.at++
	}
	return c.text[min(start, len(c.text)):min(c.at, len(c.text))]
}

// hugeCount is where a count saturates.
const hugeCount = 1 << 30

// count reads a decimal number; with no digits it is zero.
func (c *cursor) count() int {
	var n int64
	for _, b := range c.digits(10) {
		n = min(n*10+int64(b-'0'), hugeCount)
	}
	return int(n)
}
