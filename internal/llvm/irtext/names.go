package irtext

import (
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// unescape decodes the \\ and \XX escapes of a string's contents.
func unescape(s string) string {
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	return string(appendUnescaped(make([]byte, 0, len(s)), s))
}

func appendUnescaped(out []byte, s string) []byte {
	for i := 0; i < len(s); i++ {
		c := s[i]
		switch {
		case c != '\\':
		case i+1 < len(s) && s[i+1] == '\\':
			i++
		case i+2 < len(s) && hexValue(s[i+1])|hexValue(s[i+2]) < 16:
			c = hexValue(s[i+1])<<4 | hexValue(s[i+2])
			i += 2
		}
		out = append(out, c)
	}
	return out
}

// hexValue returns the value of a hexadecimal digit, or 16.
func hexValue(c byte) byte {
	switch {
	case isDigit(c):
		return c - '0'
	case c|0x20-'a' < 6:
		return c | 0x20 - 'a' + 10
	}
	return 16
}

func appendEscaped[Text string | []byte](out []byte, s Text) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			out = append(out, '\\', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return out
}

// Quote returns text as a string literal of IR, which is also a way to write any name.
func Quote(s string) string { return `"` + string(appendEscaped(nil, s)) + `"` }

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return s != ""
}

// spell returns a name as it is written after a sigil.
func spell(name string) string {
	if name == "" || isDigit(name[0]) {
		return Quote(name)
	}
	for i := range len(name) {
		if byteClass[name[i]]&nameByte == 0 {
			return Quote(name)
		}
	}
	return name
}

// decodeName returns the name that is written as s, and whether it is a slot number.
func decodeName(s string) (name string, numbered bool) {
	if s[0] == '"' {
		return unescape(s[1 : len(s)-1]), false
	}
	if !allDigits(s) {
		return s, false
	}
	if s[0] == '0' {
		s = strings.TrimLeft(s[:len(s)-1], "0") + s[len(s)-1:]
	}
	return s, true
}

// symbolKey returns the one spelling that all ways to write a name share. It keeps 1 and "1" apart.
func symbolKey(s string) string {
	if s[0] != '"' && !isDigit(s[0]) {
		return s
	}
	name, numbered := decodeName(s)
	if numbered {
		return name
	}
	return spell(name)
}

// slotNumber returns the number that a symbol key stands for, if it is one.
func slotNumber(key string) (int, bool) {
	if !isDigit(key[0]) {
		return 0, false
	}
	n, err := strconv.ParseUint(key, 10, 31)
	return int(n), err == nil
}

// GlobalName returns g's name as the text spells it, with the @.
func GlobalName(g *ir.Global) string {
	if g.Unnamed {
		return "@" + g.Name
	}
	return "@" + spell(g.Name)
}

// lookup returns the global that a token such as @f names, or nil.
func (f *File) lookup(token string) *ir.Global {
	name, _ := decodeName(token[1:])
	if allDigits(name) {
		return f.numeric[symbolKey(token[1:])]
	}
	return f.Module.Lookup(name)
}
