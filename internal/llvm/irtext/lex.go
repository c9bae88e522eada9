package irtext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/globalopt/globalopt/internal/ir"
)

// A tokenKind is one of the constants below, or a punctuation character.
type tokenKind byte

const (
	endOfFile tokenKind = iota
	word
	number
	quoted     // "text"
	byteString // c"text"
	label      // name:
	globalName
	localName
	comdatName
	metadataName // !name or !0
	groupName    // #0
	recordName   // #dbg_value
)

// A parser reads tokens from one place in a file. It reports bad input by panicking with an *ir.Error.
type parser struct {
	file       *File
	text       string
	kind       tokenKind
	start, end int // of the current token
	last       int // where the previous token ended
	depth      int
	scanning   bool // the first pass, which records uses and may meet types before their definitions
	inBody     bool
}

func (f *File) parserAt(offset int) *parser {
	p := &parser{file: f, text: f.text}
	p.seek(offset)
	return p
}

func (p *parser) seek(offset int) {
	p.end = offset
	p.next()
}

const (
	nameByte = 1 << iota
	digitByte
	spaceByte
	notableByte // stops the fast skip over a bracketed region
)

var byteClass = func() (class [256]uint8) {
	for bit, chars := range []string{
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._",
		"0123456789",
		" \t\r\n\x00",
		`()[]{}";/@!`,
	} {
		for i := range len(chars) {
			class[chars[i]] |= 1 << bit
		}
	}
	return class
}()

func isDigit(c byte) bool { return c-'0' < 10 }

// span returns the end of the run of bytes of a class that starts at i.
func (p *parser) span(i int, class uint8) int {
	text := p.text
	for i < len(text) && byteClass[text[i]]&class != 0 {
		i++
	}
	return i
}

func (p *parser) byteAt(i int) byte {
	if i < len(p.text) {
		return p.text[i]
	}
	return 0
}

func (p *parser) token() string { return p.text[p.start:p.end] }

func (p *parser) next() {
	p.last = p.end
	i := p.skipSpace(p.end)
	p.start = i
	if i == len(p.text) {
		p.kind, p.end = endOfFile, i
		return
	}
	switch c := p.text[i]; c {
	case '%':
		p.kind, p.end = localName, p.nameEnd(i)
	case '@':
		p.kind, p.end = globalName, p.globalEnd(i)
	case '!':
		p.lexMetadata(i)
	case '#':
		p.kind, p.end = recordName, p.span(i+1, nameByte)
		if isDigit(p.byteAt(i + 1)) {
			p.kind = groupName
		}
	case '"':
		p.kind, p.end = quoted, p.stringEnd(i)
		if p.byteAt(p.end) == ':' {
			p.kind, p.end = label, p.end+1
		}
	case '(', ')', '[', ']', '{', '}', '<', '>', ',', '=', '*', '^', '|', ':':
		p.kind, p.end = tokenKind(c), i+1
	default:
		p.lexBare(i)
	}
}

func (p *parser) skipSpace(i int) int {
	for {
		i = p.span(i, spaceByte)
		if c := p.byteAt(i); c != ';' && c != '/' {
			return i
		}
		end := p.commentEnd(i)
		if end == i {
			return i
		}
		i = end
	}
}

// commentEnd returns the end of the comment at i, or i if there is none.
func (p *parser) commentEnd(i int) int {
	rest := p.text[i:]
	switch {
	case rest[0] == ';':
		n := strings.IndexByte(rest, '\n')
		if n < 0 {
			n = len(rest)
		}
		if cr := strings.IndexByte(rest[:n], '\r'); cr >= 0 {
			n = cr
		}
		return i + n
	case strings.HasPrefix(rest, "/*"):
		n := strings.Index(rest[2:], "*/")
		if n < 0 {
			p.failAt(i, "the comment is not closed")
		}
		return i + n + 4
	}
	return i
}

func (p *parser) stringEnd(open int) int {
	n := strings.IndexByte(p.text[open+1:], '"')
	if n < 0 {
		p.failAt(open, "the string is not closed")
	}
	return open + n + 2
}

func (p *parser) nameEnd(sigil int) int {
	if p.byteAt(sigil+1) == '"' {
		return p.stringEnd(sigil + 1)
	}
	end := p.span(sigil+1, nameByte)
	if end == sigil+1 {
		p.failAt(sigil, "expected a name after %c", p.text[sigil])
	}
	return end
}

func (p *parser) globalEnd(sigil int) int {
	end := p.nameEnd(sigil)
	if f := p.file; p.scanning && (len(f.uses) == 0 || int(f.uses[len(f.uses)-1].start) < sigil) {
		f.uses = append(f.uses, use{start: int32(sigil), end: int32(end)})
	}
	return end
}

func (p *parser) lexMetadata(i int) {
	end := p.span(i+1, nameByte)
	for p.byteAt(end) == '\\' {
		end = p.span(end+1, nameByte)
	}
	p.kind, p.end = metadataName, end
	if end == i+1 {
		p.kind = '!'
	} else if p.scanning {
		p.noteMetadata(i)
	}
}

// lexBare reads a word, number, label, comdat name or byte string.
func (p *parser) lexBare(i int) {
	c, end := p.text[i], p.span(i, nameByte)
	switch {
	case end > i && p.byteAt(end) == ':':
		p.kind, p.end = label, end+1
	case c == '$':
		p.kind, p.end = comdatName, p.nameEnd(i)
	case c == 'c' && end == i+1 && p.byteAt(end) == '"':
		p.kind, p.end = byteString, p.stringEnd(end)
	case isDigit(c) || c == '-' || c == '+':
		end = p.span(i+1, nameByte)
		if p.byteAt(end) == '+' && p.text[end-1]|0x20 == 'e' {
			end = p.span(end+1, digitByte)
		} else if p.text[end-1] == 'x' && allDigits(p.text[i:end-1]) {
			end-- // as in [4x i8]
		}
		p.kind, p.end = number, end
	case end > i:
		p.kind, p.end = word, end
	default:
		if r, size := utf8.DecodeRuneInString(p.text[i:]); size > 1 {
			p.failAt(i, "unexpected character %#U", r)
		}
		p.failAt(i, "unexpected character %q", p.text[i:i+1])
	}
}

// skipGroup moves past the bracket that closes the current one, without making tokens.
func (p *parser) skipGroup() {
	text, depth := p.text, 0
	for i := p.start; i < len(text); i++ {
		if i = nextNotable(text, i); i == len(text) {
			break
		}
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				p.closeGroup(i)
				return
			}
		case '"':
			i = p.noteString(i) - 1
		case '@':
			i = p.globalEnd(i) - 1
		case '!':
			i = p.noteMetadata(i) - 1
		default:
			i = max(i, p.commentEnd(i)-1)
		}
	}
	p.fail("the file ends before this %q is closed", p.token())
}

// nextNotable looks at four bytes a turn, which takes the scan of a 14 MB module from 53 to 37 ms.
func nextNotable(text string, i int) int {
	for ; i+4 <= len(text); i += 4 {
		s := text[i : i+4]
		if (byteClass[s[0]]|byteClass[s[1]]|byteClass[s[2]]|byteClass[s[3]])&notableByte != 0 {
			break
		}
	}
	for i < len(text) && byteClass[text[i]]&notableByte == 0 {
		i++
	}
	return i
}

// noteString returns the end of a string. If a comma and a string follow, it is inline assembly and they are its constraints.
func (p *parser) noteString(open int) int {
	end := p.stringEnd(open)
	if next := p.skipSpace(end); p.scanning && p.byteAt(next) == ',' && p.byteAt(p.skipSpace(next+1)) == '"' {
		p.file.inlineAsm = append(p.file.inlineAsm, p.text[open+1:end-1])
	}
	return end
}

func (p *parser) closeGroup(at int) {
	if want := ")]}"[strings.IndexByte("([{", p.text[p.start])]; p.text[at] != want {
		p.failAt(at, "expected %q, found %q", string(want), p.text[at:at+1])
	}
	p.seek(at + 1)
}

// skipParens skips the arguments of a keyword, if it has any.
func (p *parser) skipParens() {
	if p.kind == '(' {
		p.skipGroup()
	}
}

// onNewLine reports whether the current token is the first of its line.
func (p *parser) onNewLine() bool { return strings.ContainsAny(p.text[p.last:p.start], "\r\n") }

// peek returns the first byte of the next token.
func (p *parser) peek() byte { return p.byteAt(p.skipSpace(p.end)) }

func (p *parser) take() string {
	text := p.token()
	p.next()
	return text
}

func (p *parser) accept(kind tokenKind) bool {
	if p.kind != kind {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kind tokenKind) {
	if !p.accept(kind) {
		p.unexpected(strconv.Quote(string(rune(kind))))
	}
}

func (p *parser) isWord(text string) bool { return p.kind == word && p.token() == text }

func (p *parser) acceptWord(text string) bool {
	if !p.isWord(text) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expectWord(text string) {
	if !p.acceptWord(text) {
		p.unexpected(strconv.Quote(text))
	}
}

// takeKind returns the current token, which must be of the kind that what describes.
func (p *parser) takeKind(kind tokenKind, what string) string {
	if p.kind != kind {
		p.unexpected(what)
	}
	return p.take()
}

func (p *parser) unsigned(bits int) uint64 {
	n, err := strconv.ParseUint(p.token(), 10, bits)
	if p.kind != number || err != nil {
		p.unexpected(fmt.Sprintf("an unsigned number of at most %d bits", bits))
	}
	p.next()
	return n
}

func (p *parser) stringLiteral() string {
	text := p.takeKind(quoted, "a string")
	return unescape(text[1 : len(text)-1])
}

// list calls item for each comma-separated item, and moves past the closing bracket.
func (p *parser) list(closer tokenKind, item func()) {
	if p.accept(closer) {
		return
	}
	for item(); p.accept(','); {
		item()
	}
	p.expect(closer)
}

func (p *parser) enter() {
	if p.depth++; p.depth > MaxNesting {
		p.fail("nesting is deeper than the limit of %d levels", MaxNesting)
	}
}

func (p *parser) leave() { p.depth-- }

func (p *parser) unexpected(want string) {
	if p.kind == endOfFile {
		p.fail("expected %s, found the end of the file", want)
	}
	p.fail("expected %s, found %.40q", want, p.token())
}

func (p *parser) fail(format string, args ...any) { p.failAt(p.start, format, args...) }

func (p *parser) failAt(offset int, format string, args ...any) {
	panic(&ir.Error{Pos: p.file.position(offset), Message: fmt.Sprintf(format, args...)})
}
