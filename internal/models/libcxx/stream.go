package libcxx

import (
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/iosbase"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// String streams are modelled for WASI, where the library is linked statically and so matches its headers.
// Most of their code is inline. The objects have the real layout, and the library can take one over at any point.

const word = 4

// The fields of basic_ios.
const (
	flagsField      = 1 * word
	precisionField  = 2 * word
	widthField      = 3 * word
	stateField      = 4 * word
	exceptionsField = 5 * word
	bufferField     = 6 * word
	localeField     = 7 * word
	extrasField     = 8 * word // callbacks and the arrays of iword and pword
	tieField        = 18 * word
	fillField       = 19 * word
	fillIsSetField  = 20 * word
)

// An ios is the virtual base of a stream.
type ios struct {
	localeLibrary
	c  *engine.Call
	at engine.Value
}

// addressPoint is how far into a stream's virtual table its objects point. The table starts with the offset to the ios.
const addressPoint = 3 * word

func (l localeLibrary) iosOf(c *engine.Call, stream engine.Value) ios {
	return ios{l, c, cxxabi.Offset(c, stream, cxxabi.LoadOffset(c, cxxabi.Offset(c, c.LoadPointer(stream), -addressPoint)))}
}

func (s ios) get(field uint64) uint64  { return s.c.LoadUint(s.at.Add(field), word) }
func (s ios) set(field, value uint64)  { s.c.StoreUint(s.at.Add(field), word, value) }
func (s ios) isNull(field uint64) bool { return s.c.IsNull(s.c.LoadPointer(s.at.Add(field))) }
func (s ios) addState(bits uint64)     { s.setState(s.get(stateField) | bits) }

func (s ios) setState(state uint64) {
	if s.isNull(bufferField) {
		state |= iosbase.BadBit
	}
	if state&s.get(exceptionsField) != 0 {
		s.c.Refuse(engine.Exception, "a stream throws on failure")
	}
	s.set(stateField, state)
}

func (s ios) init(buffer engine.Value) {
	const defaultPrecision = 6
	s.c.NeedClassicLocale()
	s.c.Fill(s.at.Add(flagsField), 0, tieField-flagsField)
	s.set(flagsField, iosbase.SkipWS|iosbase.Decimal)
	s.set(precisionField, defaultPrecision)
	s.c.StorePointer(s.at.Add(bufferField), buffer)
	s.c.StorePointer(s.at.Add(localeField), s.contents(s.c))
	s.setState(0)
}

func (s ios) destroy() {
	s.needClassic(s.c, s.at.Add(localeField))
	for field := uint64(extrasField); field < tieField; field += word {
		if !s.isNull(field) {
			s.c.Refuse(engine.ExternalCall, "@%s on a stream with callbacks or extra words", s.c.Func.Name)
		}
	}
}

// buffer returns the stream's buffer, and refuses unless it is a plain string buffer.
func (s ios) buffer() stringbuf {
	s.needClassic(s.c, s.at.Add(localeField))
	if !s.isNull(tieField) {
		s.c.Refuse(engine.ExternalCall, "@%s on a stream that is tied to another", s.c.Func.Name)
	}
	return s.stringbufAt(s.c, s.c.LoadPointer(s.at.Add(bufferField)))
}

func hasStreams(m *ir.Module) bool {
	return strings.Contains(m.Triple, "-wasi") && m.Layout.PointerSize() == word
}

var streamNames = strings.NewReplacer("basic_", "", "<char, char_traits<char> >", "", "<char, char_traits<char>, allocator >", "")

// streamMember returns what a function does, or nil if it is not one of a stream's that folds.
func (l localeLibrary) streamMember(name string) func(*engine.Call) {
	sig, _ := mangled.Parse(name, classNames) // its caller has parsed it, but with all sizes alike
	isBaseDestructor := strings.HasSuffix(name, "D2Ev")
	returningThis := func(run func(c *engine.Call)) func(*engine.Call) {
		return func(c *engine.Call) {
			run(c)
			c.Return(c.Arg(0))
		}
	}
	switch scope := streamNames.Replace(sig.Scope); {
	case sig.Wide:
	case isBaseDestructor && (scope == "istream" || scope == "ostream" || scope == "iostream"):
		return returningThis(func(*engine.Call) {})
	case isBaseDestructor && (scope == "ios" || scope == "ios_base"):
		return returningThis(func(c *engine.Call) { ios{l, c, c.Arg(0)}.destroy() })
	case isBaseDestructor && scope == "streambuf":
		return returningThis(func(c *engine.Call) { l.needClassic(c, c.Arg(0).Add(bufferLocaleField)) })
	case scope == "ios_base":
		return l.iosMember(sig.Name)
	case scope == "streambuf", scope == "stringbuf":
		return l.bufferMember(streamNames.Replace(sig.Name), sig.Params)
	case scope == "ostream", scope == "ostream::sentry":
		if run := l.outputMember(sig.Name, strings.Join(sig.Params, ", ")); run != nil {
			return returningThis(run)
		}
	case scope == "istream", scope == "istream::sentry":
		if run := l.inputMember(sig.Name, strings.Join(sig.Params, ", ")); run != nil {
			return returningThis(run)
		}
	}
	return nil
}

func (l localeLibrary) iosMember(name string) func(*engine.Call) {
	switch name {
	case "init":
		return func(c *engine.Call) { ios{l, c, c.Arg(0)}.init(c.Arg(1)) }
	case "clear":
		return func(c *engine.Call) { ios{l, c, c.Arg(0)}.setState(c.Uint(1)) }
	case "getloc":
		return func(c *engine.Call) {
			l.needClassic(c, c.Arg(1).Add(localeField))
			c.StorePointer(c.Arg(0), l.contents(c))
		}
	}
	return nil
}

// A streamClass is one of the three string streams.
type streamClass struct {
	name  string
	bases []uint64 // where its istream and ostream parts are
	ios   uint64   // where its virtual base is
	// vtt says for each entry of the virtual table table which part's table it is, the ios being last.
	// It is complemented if the table is one for use during construction.
	vtt []int
}

var streamClasses = [...]streamClass{
	{"istringstream", []uint64{0}, 2*word + stringbufSize, []int{0, ^0, ^1, 1}},
	{"ostringstream", []uint64{0}, word + stringbufSize, []int{0, ^0, ^1, 1}},
	{"stringstream", []uint64{0, 2 * word}, 3*word + stringbufSize, []int{0, ^0, ^0, ^2, ^1, ^2, ^2, ^1, 2, 1}},
}

// partTableSize is that of each part's virtual table: two offsets, the type, and two destructors.
const partTableSize = 5 * word

// mangledClass returns the name of a class such as basic_stringbuf<char>, without N and E.
func (l localeLibrary) mangledClass(name string) string {
	return fmt.Sprintf("%s%dbasic_%sIcNS_11char_traitsIcEENS_9allocatorIcEEE", l.std, len("basic_"+name), name)
}

// streamTable returns the model of a virtual table, or of a table of them, or nil.
func (l localeLibrary) streamTable(name string) *engine.Model {
	if name == "_ZTVN"+l.mangledClass("stringbuf")+"E" {
		return engine.Known(engine.NoArgs, l.fillStringbufTable)
	}
	for _, k := range streamClasses {
		switch class := "N" + l.mangledClass(k.name) + "E"; name {
		case "_ZTV" + class:
			return engine.Known(engine.NoArgs, func(c *engine.Call) {
				for part, at := range k.bases {
					c.StoreUint(c.Arg(0).Add(uint64(part)*partTableSize), word, k.ios-at)
				}
			})
		case "_ZTT" + class:
			return engine.Known(engine.NoArgs, func(c *engine.Call) { k.fillVTT(c, "_ZTV"+class) })
		}
	}
	return nil
}

// fillVTT lets an inline constructor or destructor find the ios. Kept code reads from here the
// addresses of the tables for use during construction.
func (k streamClass) fillVTT(c *engine.Call, ownTable string) {
	own := c.Symbol(ownTable, ir.ArrayOf(uint64(len(k.bases)+1)*partTableSize/word, cxxabi.PointerType(c)))
	for i, part := range k.vtt {
		slot := c.Arg(0).Add(uint64(i) * word)
		if part >= 0 {
			c.StorePointer(slot, own.Add(uint64(part)*partTableSize+addressPoint))
			continue
		}
		locator := engine.Locator{Base: slot, Load: true, Offset: -addressPoint}
		table := c.Located(fmt.Sprint("libc++ ", k.name, i), partTableSize, locator, func(c *engine.Call, p engine.Value) {
			var known uint64
			if ^part < len(k.bases) {
				c.StoreUint(p, word, k.ios-k.bases[^part])
				known = word
			}
			withholdFrom(known)(c, p)
		})
		c.StorePointer(slot, table.Add(addressPoint))
	}
}
