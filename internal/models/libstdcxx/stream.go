package libstdcxx

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
	"github.com/globalopt/globalopt/internal/models/iosbase"
	"github.com/globalopt/globalopt/internal/models/mangled"
)

// An ios is the virtual base of a stream. Code from the headers reads its fields, so it has the
// real layout, and the library can take a stream over at any point.
type ios struct {
	c  *engine.Call
	at engine.Value
}

// The fields of basic_ios.
const (
	precisionField  = word
	widthField      = 2 * word
	flagsField      = 3 * word
	exceptionsField = 3*word + 4
	stateField      = 3*word + 8
	callbacksField  = 4*word + 8
	localWordsField = 7*word + 8
	wordCountField  = 23*word + 8
	wordsField      = 24*word + 8
	localeField     = 25*word + 8
	tieField        = 26*word + 8
	fillField       = 27*word + 8
	fillIsSetField  = fillField + 1
	bufferField     = 28*word + 8
	ctypeField      = 29*word + 8
	numPutField     = 30*word + 8
	numGetField     = 31*word + 8
	iosBaseSize     = tieField
	iosSize         = 32*word + 8
)

// hasStreamLayout leaves out the processors on which the facets' names depend on how the library was built.
func hasStreamLayout(m *ir.Module) bool {
	switch arch := m.Arch(); {
	case strings.HasPrefix(arch, "powerpc"), strings.HasPrefix(arch, "ppc"), strings.HasPrefix(arch, "sparc"):
		return false
	case arch == "s390x":
		return strings.Contains(m.Triple, "linux-gnu")
	}
	return m.Layout.Align(m.PointerTo(ir.I8, 0)) == m.Layout.PointerSize() && strings.Contains(m.Triple, "linux")
}

// iosOf returns the virtual base of a stream.
func iosOf(c *engine.Call, stream engine.Value) ios {
	return ios{c, cxxabi.Offset(c, stream, cxxabi.LoadOffset(c, cxxabi.Offset(c, c.LoadPointer(stream), -int64(addressPoint.bytes(c)))))}
}

func (s ios) field(o offset) engine.Value { return o.from(s.c, s.at) }

// setSize stores to a field of type streamsize.
func (s ios) setSize(o offset, n int64) { s.c.StoreUint(s.field(o), s.c.PointerSize(), uint64(n)) }

func (s ios) flags() uint64         { return s.c.LoadUint(s.field(flagsField), 4) }
func (s ios) setFlags(flags uint64) { s.c.StoreUint(s.field(flagsField), 4, flags) }
func (s ios) state() uint64         { return s.c.LoadUint(s.field(stateField), 4) }
func (s ios) addState(bits uint64)  { s.setState(s.state() | bits) }

func (s ios) setState(state uint64) {
	if s.c.IsNull(s.c.LoadPointer(s.field(bufferField))) {
		state |= iosbase.BadBit
	}
	if state&s.c.LoadUint(s.field(exceptionsField), 4) != 0 {
		s.c.Refuse(engine.Exception, "a stream throws on failure")
	}
	s.c.StoreUint(s.field(stateField), 4, state)
}

// takeWidth returns the field width, which serves for one item.
func (s ios) takeWidth() int64 {
	width := cxxabi.LoadOffset(s.c, s.field(widthField))
	s.setSize(widthField, 0)
	return width
}

func (s ios) fill() byte {
	if s.c.LoadUint(s.field(fillIsSetField), 1) == 0 {
		return ' '
	}
	return byte(s.c.LoadUint(s.field(fillField), 1))
}

func (s ios) setFill(char uint64) {
	s.c.StoreUint(s.field(fillField), 1, char)
	s.c.StoreUint(s.field(fillIsSetField), 1, 1)
}

// buffer returns the stream's buffer, and refuses unless it is a plain string buffer.
func (s ios) buffer() stringbuf {
	c := s.c
	needClassic(c, s.field(localeField))
	if !c.IsNull(c.LoadPointer(s.field(tieField))) || !c.IsNull(c.LoadPointer(s.field(callbacksField))) {
		c.Refuse(engine.ExternalCall, "@%s on a stream that has callbacks or is tied to another", c.Func.Name)
	}
	return stringbufAt(c, c.LoadPointer(s.field(bufferField)))
}

func (s ios) constructBase() {
	const localWords = 8
	c := s.c
	c.Fill(s.at, 0, iosBaseSize.bytes(c))
	c.StoreUint(s.field(wordCountField), 4, localWords)
	c.StorePointer(s.field(wordsField), s.field(localWordsField))
	constructLocale(c, s.field(localeField))
}

func (s ios) destroyBase() {
	c := s.c
	needClassic(c, s.field(localeField))
	if !c.IsNull(c.LoadPointer(s.field(callbacksField))) || c.LoadPointer(s.field(wordsField)) != s.field(localWordsField) {
		c.Refuse(engine.ExternalCall, "@%s on a stream with callbacks or extra words", c.Func.Name)
	}
}

func (s ios) init(buffer engine.Value) {
	const defaultPrecision = 6
	const nativeSteps = 700 // the library looks three facets up, each twice and by a dynamic_cast
	c := s.c
	c.Charge(nativeSteps)
	c.Fill(s.field(precisionField), 0, (callbacksField - precisionField).bytes(c))
	c.Fill(s.field(tieField), 0, (iosSize - tieField).bytes(c))
	s.setSize(precisionField, defaultPrecision)
	s.setFlags(iosbase.SkipWS | iosbase.Decimal)
	constructLocale(c, s.field(localeField))
	c.StorePointer(s.field(bufferField), buffer)
	c.StorePointer(s.field(ctypeField), classicCtype(c))
	c.StorePointer(s.field(numPutField), numberFacet(c, numPutClass))
	c.StorePointer(s.field(numGetField), numberFacet(c, numGetClass))
	s.setState(0)
}

// passesWords reports whether a function passes its small classes, such as a position or a manipulator,
// as the models read them: in registers, with the first field in the low bits.
func passesWords(m *ir.Module, g *ir.Global, sig mangled.Signature) bool {
	if slices.ContainsFunc(g.Params, func(p ir.ParamAttrs) bool { return p.ByVal != nil }) {
		return false
	}
	switch sig.Name {
	case "tellp", "tellg", "view":
		return mangled.Takes(g, 1) && !m.Layout.BigEndian
	case "seekg":
		return mangled.Takes(g, 3) && !m.Layout.BigEndian && m.Layout.PointerSize() == 8
	}
	if len(sig.Params) == 2 && m.Layout.BigEndian {
		if _, isManipulator := manipulator(sig.Params[1]); isManipulator {
			return m.Arch() == "s390x"
		}
	}
	return true
}

func streamFunction(m *ir.Module, g *ir.Global, sig mangled.Signature) *engine.Model {
	model := effects(sig)
	if model == nil || sig.Wide || !hasStreamLayout(m) || !passesWords(m, g, sig) {
		return nil
	}
	var run func(*engine.Call)
	isOperatorOn := func(stream string) bool { return sig.Scope == "std" && len(sig.Params) > 0 && sig.Params[0] == stream }
	switch {
	case sig.Scope == "ios" || sig.Scope == "std::ios_base":
		run = iosMember(sig.Member())
	case sig.Scope == "stringbuf" || sig.Scope == "streambuf":
		run = stringbufMember(sig)
	case sig.Scope == "ostream":
		run = output(sig.Name, sig.Params)
	case sig.Scope == "istream":
		run = input(sig.Name, sig.Params)
	case isOperatorOn("ostream&"):
		run = output(sig.Name, sig.Params[1:])
	case isOperatorOn("istream&"):
		run = input(sig.Name, sig.Params[1:])
	case streamClassNamed(sig.Scope) != nil:
		run = streamClassNamed(sig.Scope).member(sig)
	default:
		run = localeFunction(g.Name, sig)
	}
	if run != nil {
		model.Eval = func(c *engine.Call) {
			if c.NumArgs() > 0 {
				c.Return(c.Arg(0)) // most return the stream
			}
			run(c)
		}
	}
	return model
}

func iosMember(member string) func(*engine.Call) {
	with := func(run func(c *engine.Call, s ios)) func(*engine.Call) {
		return func(c *engine.Call) { run(c, ios{c, c.Arg(0)}) }
	}
	test := func(bits uint64, wanted bool) func(*engine.Call) {
		return with(func(c *engine.Call, s ios) { c.ReturnBool((s.state()&bits != 0) == wanted) })
	}
	switch member {
	case "ios_base()":
		return with(func(_ *engine.Call, s ios) { s.constructBase() })
	case "~ios_base()":
		return with(func(_ *engine.Call, s ios) { s.destroyBase() })
	case "init(streambuf*)":
		return with(func(c *engine.Call, s ios) { s.init(c.Arg(1)) })
	case "clear(std::_Ios_Iostate)":
		return with(func(c *engine.Call, s ios) { s.setState(c.Uint(1)) })
	case "setstate(std::_Ios_Iostate)":
		return with(func(c *engine.Call, s ios) { s.addState(c.Uint(1)) })
	case "rdstate()":
		return with(func(c *engine.Call, s ios) { c.ReturnUint(s.state()) })
	case "good()":
		return test(iosbase.BadBit|iosbase.EOFBit|iosbase.FailBit, false)
	case "eof()":
		return test(iosbase.EOFBit, true)
	case "bad()":
		return test(iosbase.BadBit, true)
	case "fail()", "operator!()":
		return test(iosbase.BadBit|iosbase.FailBit, true)
	case "operator bool()":
		return test(iosbase.BadBit|iosbase.FailBit, false)
	case "rdbuf()":
		return func(c *engine.Call) { c.Return(c.LoadPointer(bufferField.from(c, c.Arg(0)))) }
	case "fill(char)":
		return with(func(c *engine.Call, s ios) {
			c.ReturnUint(uint64(s.fill()))
			s.setFill(c.Uint(1))
		})
	case "imbue(std::locale const&)":
		return func(c *engine.Call) {
			ios{c, c.Arg(1)}.buffer()
			needClassic(c, c.Arg(2))
			c.StorePointer(c.Arg(0), classicLocale(c))
		}
	case "widen(char)":
		return with(func(c *engine.Call, s ios) {
			needClassic(c, s.field(localeField))
			c.Return(c.Arg(1))
		})
	}
	return nil
}

// manipulator returns what an object of <iomanip> does, given its one field.
func manipulator(class string) (apply func(s ios, value int64), ok bool) {
	switch class {
	case "std::_Setw":
		apply = func(s ios, n int64) { s.setSize(widthField, n) }
	case "std::_Setprecision":
		apply = func(s ios, n int64) { s.setSize(precisionField, n) }
	case "std::_Setfill<char>":
		apply = func(s ios, char int64) { s.setFill(uint64(char)) }
	case "std::_Setiosflags":
		apply = func(s ios, flags int64) { s.setFlags(s.flags() | uint64(flags)) }
	case "std::_Resetiosflags":
		apply = func(s ios, flags int64) { s.setFlags(s.flags() &^ uint64(flags)) }
	case "std::_Setbase":
		apply = func(s ios, base int64) {
			s.setFlags(s.flags()&^iosbase.BaseFlags | map[int64]uint64{8: iosbase.Octal, 10: iosbase.Decimal, 16: iosbase.Hexadecimal}[base])
		}
	}
	return apply, apply != nil
}

// manipulate returns the stream operator for an operand that is a manipulator, or nil.
func manipulate(operand string) func(*engine.Call) {
	switch operand {
	case "ostream& (*)(ostream&)", "istream& (*)(istream&)":
		return func(c *engine.Call) { c.Return(c.Invoke(c.Arg(1), c.Arg(0))...) }
	case "std::ios_base& (*)(std::ios_base&)":
		return func(c *engine.Call) { c.Invoke(c.Arg(1), iosOf(c, c.Arg(0)).at) }
	}
	if apply, ok := manipulator(operand); ok {
		return func(c *engine.Call) { apply(iosOf(c, c.Arg(0)), manipulatorField(c, operand)) }
	}
	return nil
}

// manipulatorField returns the one field of argument 1. A char may come in a wider register whose other bits are not set.
func manipulatorField(c *engine.Call, class string) int64 {
	if width := c.Machine.Shape(c.ArgType(1)).Words; class == "std::_Setfill<char>" && len(width) == 1 && width[0].Bits > 8 {
		return int64(c.Plain(c.Operate(&ir.Inst{Op: ir.OpTrunc, Typ: ir.I8}, width[0].Bits, 8, c.Arg(1), engine.Value{})))
	}
	return int64(int32(c.Uint(1)))
}

// A streamClass is one of the three string streams.
type streamClass struct {
	name   string
	bases  []offset // where its istream and ostream parts are
	buffer offset   // where its stringbuf is; the ios follows
	mode   uint64   // what every constructor adds to the mode
	// vtt says for each entry of the virtual table table which part's table it is, the ios being last.
	vtt []vttEntry
}

type vttEntry struct {
	part     int
	complete bool // it is in the class's own table, not one for use during construction
}

var (
	simpleVTT     = []vttEntry{{0, true}, {0, false}, {1, false}, {1, true}}
	streamClasses = [...]streamClass{
		{"istringstream", []offset{0}, 2 * word, modeIn, simpleVTT},
		{"ostringstream", []offset{0}, word, modeOut, simpleVTT},
		{"stringstream", []offset{0, 2 * word}, 3 * word, 0, []vttEntry{
			{0, true}, {0, false}, {0, false}, {2, false}, {1, false}, {2, false}, {2, false}, {1, false}, {2, true}, {1, true},
		}},
	}
)

func streamClassNamed(name string) *streamClass {
	for i, k := range streamClasses {
		if k.name == name {
			return &streamClasses[i]
		}
	}
	return nil
}

func (k *streamClass) iosOffset() offset { return k.buffer + stringbufSize }

// parts returns where the virtual table pointers are.
func (k *streamClass) parts() []offset {
	return append(slices.Clip(k.bases), k.iosOffset())
}

func (k *streamClass) member(sig mangled.Signature) func(*engine.Call) {
	switch sig.Member() {
	case "~basic_" + k.name + "()":
		return func(c *engine.Call) {
			isDeleting := k.isVariant(c, deletingDestructor)
			if !isDeleting {
				k.needVariant(c, completeDestructor)
			}
			stringbufAt(c, k.buffer.from(c, c.Arg(0))).destroy()
			ios{c, k.iosOffset().from(c, c.Arg(0))}.destroyBase()
			if isDeleting {
				cxxabi.DeleteEitherWay(c, c.Arg(0))
			}
		}
	case "rdbuf()":
		return func(c *engine.Call) { c.Return(k.buffer.from(c, c.Arg(0))) }
	}
	if read := bufferArguments(sig.Params); read != nil && sig.Name == "basic_"+k.name {
		return func(c *engine.Call) {
			k.needVariant(c, completeConstructor)
			start, mode := read(c)
			if len(sig.Params) == 0 && k.mode != 0 {
				mode = 0
			}
			k.construct(c, c.Arg(0), start, mode|k.mode)
		}
	}
	return textMember(sig.Member(), k.buffer)
}

// The mangled forms of a constructor or destructor that do not serve a derived class.
const completeConstructor, completeDestructor, deletingDestructor = "C1E", "D1E", "D0E"

func (k *streamClass) isVariant(c *engine.Call, variant string) bool {
	return strings.HasPrefix(c.Func.Name, "_ZN"+cxx11Class(k.name)+variant)
}

func (k *streamClass) needVariant(c *engine.Call, variant string) {
	if !k.isVariant(c, variant) {
		c.Refuse(engine.ExternalCall, "@%s", c.Func.Name)
	}
}

func (k *streamClass) construct(c *engine.Call, this engine.Value, start initialText, mode uint64) {
	base := ios{c, k.iosOffset().from(c, this)}
	base.constructBase()
	c.Fill(this, 0, k.buffer.bytes(c))
	for part, at := range k.parts() {
		c.StorePointer(at.from(c, this), addressPoint.from(c, partTable(c, k.table(c), part)))
	}
	stringbuf{c, k.buffer.from(c, this)}.construct(start, mode)
	base.init(k.buffer.from(c, this))
}
