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

// A lexer reads tokens from one place in a file. It reports bad input by panicking with an *ir.Error.
type lexer struct {
	file       *File
	text       string
	kind       tokenKind
	start, end int // of the current token
	last       int // where the previous token ended
	depth      int
	scanning   bool // the first pass, which records uses and may meet types before their definitions
}

// A parser reads the types, constants and attributes that may occur anywhere in a file. A
// [fileScanner] adds what stands at the top level, and a [bodyParser] adds instructions.
type parser struct {
	lexer
	inBody bool
}

func (f *File) parserAt(offset int) *parser {
	p := &parser{lexer: lexer{file: f, text: f.text}}
	p.seek(offset)
	return p
}

func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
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
func (l *lexer) span(i int, class uint8) int {
	text := l.text
	for i < len(text) && byteClass[text[i]]&class != 0 {
		i++
	}
	return i
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.text) {
		return l.text[i]
	}
	return 0
}

func (l *lexer) token() string { return l.text[l.start:l.end] }

func (l *lexer) next() {
	l.last = l.end
	i := l.skipSpace(l.end)
	l.start = i
	if i == len(l.text) {
		l.kind, l.end = endOfFile, i
		return
	}
	switch c := l.text[i]; c {
	case '%':
		l.kind, l.end = localName, l.nameEnd(i)
	case '@':
		l.kind, l.end = globalName, l.globalEnd(i)
	case '!':
		l.lexMetadata(i)
	case '#':
		l.kind, l.end = recordName, l.span(i+1, nameByte)
		if isDigit(l.byteAt(i + 1)) {
			l.kind = groupName
		}
	case '"':
		l.kind, l.end = quoted, l.stringEnd(i)
		if l.byteAt(l.end) == ':' {
			l.kind, l.end = label, l.end+1
		}
	case '(', ')', '[', ']', '{', '}', '<', '>', ',', '=', '*', '^', '|', ':':
		l.kind, l.end = tokenKind(c), i+1
	default:
		l.lexBare(i)
	}
}

func (l *lexer) skipSpace(i int) int {
	for {
		i = l.span(i, spaceByte)
		if c := l.byteAt(i); c != ';' && c != '/' {
			return i
		}
		end := l.commentEnd(i)
		if end == i {
			return i
		}
		i = end
	}
}

// commentEnd returns the end of the comment at i, or i if there is none.
func (l *lexer) commentEnd(i int) int {
	rest := l.text[i:]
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
			l.failAt(i, "the comment is not closed")
		}
		return i + n + 4
	}
	return i
}

func (l *lexer) stringEnd(open int) int {
	n := strings.IndexByte(l.text[open+1:], '"')
	if n < 0 {
		l.failAt(open, "the string is not closed")
	}
	return open + n + 2
}

func (l *lexer) nameEnd(sigil int) int {
	if l.byteAt(sigil+1) == '"' {
		return l.stringEnd(sigil + 1)
	}
	end := l.span(sigil+1, nameByte)
	if end == sigil+1 {
		l.failAt(sigil, "expected a name after %c", l.text[sigil])
	}
	return end
}

func (l *lexer) globalEnd(sigil int) int {
	end := l.nameEnd(sigil)
	if f := l.file; l.scanning && (len(f.uses) == 0 || int(f.uses[len(f.uses)-1].start) < sigil) {
		f.uses = append(doubled(f.uses), use{start: int32(sigil), end: int32(end), global: unresolved})
	}
	return end
}

func (l *lexer) lexMetadata(i int) {
	end := l.span(i+1, nameByte)
	for l.byteAt(end) == '\\' {
		end = l.span(end+1, nameByte)
	}
	l.kind, l.end = metadataName, end
	if end == i+1 {
		l.kind = '!'
	} else if l.scanning {
		l.noteMetadata(i)
	}
}

// lexBare reads a word, number, label, comdat name or byte string.
func (l *lexer) lexBare(i int) {
	c, end := l.text[i], l.span(i, nameByte)
	switch {
	case end > i && l.byteAt(end) == ':':
		l.kind, l.end = label, end+1
	case c == '$':
		l.kind, l.end = comdatName, l.nameEnd(i)
	case c == 'c' && end == i+1 && l.byteAt(end) == '"':
		l.kind, l.end = byteString, l.stringEnd(end)
	case isDigit(c) || c == '-' || c == '+':
		end = l.span(i+1, nameByte)
		if l.byteAt(end) == '+' && l.text[end-1]|0x20 == 'e' {
			end = l.span(end+1, digitByte)
		} else if l.text[end-1] == 'x' && allDigits(l.text[i:end-1]) {
			end-- // as in [4x i8]
		}
		l.kind, l.end = number, end
	case end > i:
		l.kind, l.end = word, end
	default:
		if r, size := utf8.DecodeRuneInString(l.text[i:]); size > 1 {
			l.failAt(i, "unexpected character %#U", r)
		}
		l.failAt(i, "unexpected character %q", l.text[i:i+1])
	}
}

// skipGroup moves past the bracket that closes the current one, without making tokens.
func (l *lexer) skipGroup() {
	text, depth := l.text, 0
	for i := l.start; i < len(text); i++ {
		if i = nextNotable(text, i); i == len(text) {
			break
		}
		switch text[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			if depth--; depth == 0 {
				l.closeGroup(i)
				return
			}
		case '"':
			i = l.noteString(i) - 1
		case '@':
			i = l.globalEnd(i) - 1
		case '!':
			i = l.noteMetadata(i) - 1
		default:
			i = max(i, l.commentEnd(i)-1)
		}
	}
	l.fail("the file ends before this %q is closed", l.token())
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
func (l *lexer) noteString(open int) int {
	end := l.stringEnd(open)
	if next := l.skipSpace(end); l.scanning && l.byteAt(next) == ',' && l.byteAt(l.skipSpace(next+1)) == '"' {
		l.file.inlineAsm = append(l.file.inlineAsm, l.text[open+1:end-1])
	}
	return end
}

func (l *lexer) closeGroup(at int) {
	if want := ")]}"[strings.IndexByte("([{", l.text[l.start])]; l.text[at] != want {
		l.failAt(at, "expected %q, found %q", string(want), l.text[at:at+1])
	}
	l.seek(at + 1)
}

// skipParens skips the arguments of a keyword, if it has any.
func (l *lexer) skipParens() {
	if l.kind == '(' {
		l.skipGroup()
	}
}

// onNewLine reports whether the current token is the first of its line.
func (l *lexer) onNewLine() bool { return strings.ContainsAny(l.text[l.last:l.start], "\r\n") }

// peek returns the first byte of the next token.
func (l *lexer) peek() byte { return l.byteAt(l.skipSpace(l.end)) }

func (l *lexer) take() string {
	text := l.token()
	l.next()
	return text
}

func (l *lexer) accept(kind tokenKind) bool {
	if l.kind != kind {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expect(kind tokenKind) {
	if !l.accept(kind) {
		l.unexpected(strconv.Quote(string(rune(kind))))
	}
}

func (l *lexer) isWord(text string) bool { return l.kind == word && l.token() == text }

func (l *lexer) acceptWord(text string) bool {
	if !l.isWord(text) {
		return false
	}
	l.next()
	return true
}

func (l *lexer) expectWord(text string) {
	if !l.acceptWord(text) {
		l.unexpected(strconv.Quote(text))
	}
}

// takeKind returns the current token, which must be of the kind that what describes.
func (l *lexer) takeKind(kind tokenKind, what string) string {
	if l.kind != kind {
		l.unexpected(what)
	}
	return l.take()
}

func (l *lexer) unsigned(bits int) uint64 {
	n, err := strconv.ParseUint(l.token(), 10, bits)
	if l.kind != number || err != nil {
		l.unexpected(fmt.Sprintf("an unsigned number of at most %d bits", bits))
	}
	l.next()
	return n
}

func (l *lexer) stringLiteral() string {
	text := l.takeKind(quoted, "a string")
	return unescape(text[1 : len(text)-1])
}

// list calls item for each comma-separated item, and moves past the closing bracket.
func (l *lexer) list(closer tokenKind, item func()) {
	if l.accept(closer) {
		return
	}
	for item(); l.accept(','); {
		item()
	}
	l.expect(closer)
}

func (l *lexer) enter() {
	if l.depth++; l.depth > MaxNesting {
		l.fail("nesting is deeper than the limit of %d levels", MaxNesting)
	}
}

func (l *lexer) leave() { l.depth-- }

func (l *lexer) unexpected(want string) {
	if l.kind == endOfFile {
		l.fail("expected %s, found the end of the file", want)
	}
	l.fail("expected %s, found %.40q", want, l.token())
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.start, format, args...) }

func (l *lexer) failAt(offset int, format string, args ...any) {
	panic(&ir.Error{Pos: l.file.position(offset), Message: fmt.Sprintf(format, args...)})
}
