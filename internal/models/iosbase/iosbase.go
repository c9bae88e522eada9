// Package iosbase holds what the streams of libstdc++ and libc++ have in common: the values of their
// flags, and how those shape a number.
package iosbase

import (
	"bytes"
	"strconv"
)

// The format flags.
const (
	BoolAlpha = 1 << iota
	Decimal
	Fixed
	Hexadecimal
	PadInternal
	PadLeft
	Octal
	PadRight
	Scientific
	ShowBase
	ShowPoint
	ShowPos
	SkipWS
	_ // unitbuf, which a string buffer ignores
	Uppercase

	BaseFlags = Decimal | Hexadecimal | Octal
)

// The state bits.
const (
	BadBit = 1 << iota
	EOFBit
	FailBit
)

// Integer formats a number, given as its unsigned bits and as their signed reading. It also returns
// how much of the text comes before internal padding.
func Integer(flags, bits uint64, value int64, signed bool) (text []byte, prefixLength int) {
	prefix, lead, base := "", "", 10
	switch marked := flags&ShowBase != 0 && bits != 0; {
	case flags&BaseFlags == Hexadecimal:
		if base = 16; marked {
			prefix = "0x"
		}
	case flags&BaseFlags == Octal:
		if base = 8; marked {
			lead = "0"
		}
	case signed && value < 0:
		prefix, bits = "-", -uint64(value)
	case signed && flags&ShowPos != 0:
		prefix = "+"
	}
	text = []byte(prefix + lead + strconv.FormatUint(bits, base))
	if flags&Uppercase != 0 {
		text = bytes.ToUpper(text)
	}
	return text, len(prefix)
}
