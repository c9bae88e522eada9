package cformat

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// A Length is a conversion's length modifier.
type Length uint8

// The modifiers.
const (
	Default    Length = iota
	Char              // hh
	Short             // h
	Long              // l
	LongLong          // ll
	IntMax            // j
	Size              // z and t
	LongDouble        // L
)

func (c *cursor) length() Length {
	switch {
	case c.accept("hh"):
		return Char
	case c.accept("h"):
		return Short
	case c.accept("ll"):
		return LongLong
	case c.accept("l"):
		return Long
	case c.accept("j"):
		return IntMax
	case c.accept("z"), c.accept("t"):
		return Size
	case c.accept("L"):
		return LongDouble
	}
	return Default
}

// NoArg stands in a [Directive] for an argument that is not taken.
const NoArg = -1

// A Directive is a run of plain text and the printf conversion that follows it.
type Directive struct {
	Text   []byte
	Verb   byte // 0 if there is only text
	Length Length

	Left, Plus, Space, Alternate, Zero bool
	// Grouped asks for the locale's thousands separator; "C" has none.
	Grouped bool

	Width     int
	Precision int // negative if there is none

	// The arguments that hold the value, the width and the precision, counted from 0.
	Arg, WidthArg, PrecisionArg int
}

// IsInteger reports whether the conversion prints an integer.
func (d *Directive) IsInteger() bool { return strings.IndexByte("diouxX", d.Verb) >= 0 }

// IsFloat reports whether the conversion prints a float.
func (d *Directive) IsFloat() bool { return strings.IndexByte("eEfFgGaA", d.Verb) >= 0 }

// A Format is a parsed printf format.
type Format struct {
	Directives []Directive
	Args       int  // how many arguments it takes
	Numbered   bool // it names them by position, as in %2$d
}

type formatParser struct {
	cursor
	Format
	sequential bool
}

// ParseFormat parses a printf format. A conversion that neither C nor POSIX defines is an error.
func ParseFormat(text []byte) (Format, error) {
	p := formatParser{cursor: cursor{text: text}}
	for !p.done() {
		plain, _, found := bytes.Cut(text[p.at:], []byte("%"))
		start := p.at + len(plain)
		d := Directive{Text: plain, Precision: -1, Arg: NoArg, WidthArg: NoArg, PrecisionArg: NoArg}
		p.at = start + 1
		switch {
		case !found:
		case p.accept("%"):
			d.Text = text[start-len(plain) : start+1]
		case !p.conversion(&d):
			return Format{}, fmt.Errorf("the conversion %q is not standard", text[start:min(p.at, len(text))])
		}
		p.Directives = append(p.Directives, d)
	}
	if p.Numbered && p.sequential {
		return Format{}, errors.New("the format numbers some arguments and not others")
	}
	if p.Args > len(text) {
		return Format{}, errors.New("the format skips an argument")
	}
	return p.Format, nil
}

func (p *formatParser) conversion(d *Directive) bool {
	position := p.position()
	p.flags(d)
	if p.accept("*") {
		d.WidthArg = p.take(p.position())
	} else {
		d.Width = p.count()
	}
	if p.accept(".*") {
		d.PrecisionArg = p.take(p.position())
	} else if p.accept(".") {
		d.Precision = p.count()
	}
	d.Length, d.Verb, d.Arg = p.length(), p.next(), p.take(position)
	switch {
	case d.Precision == hugeCount: // it may not fit an int, and then the call fails
		return false
	case d.IsInteger(), d.Verb == 'n':
		return d.Length != LongDouble
	case d.IsFloat():
		return d.Length == Default || d.Length == Long || d.Length == LongDouble
	case d.Verb == 'c', d.Verb == 's':
		return d.Length == Default || d.Length == Long
	}
	return d.Verb == 'p' && d.Length == Default
}

func (p *formatParser) flags(d *Directive) {
	for ; ; p.at++ {
		switch p.peek(0) {
		case '-':
			d.Left = true
		case '+':
			d.Plus = true
		case ' ':
			d.Space = true
		case '#':
			d.Alternate = true
		case '0':
			d.Zero = true
		case '\'':
			d.Grouped = true
		default:
			return
		}
	}
}

// position reads "N$" if it comes next and returns N, or 0.
func (p *formatParser) position() int {
	start := p.at
	if n := p.count(); n > 0 && p.accept("$") {
		return n
	}
	p.at = start
	return 0
}

// take returns the index of the argument at a position, or of the next one.
func (p *formatParser) take(position int) int {
	if position == 0 {
		p.sequential, position = true, p.Args+1
	} else {
		p.Numbered = true
	}
	p.Args = max(p.Args, position)
	return position - 1
}
