package irtext

import (
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/ir"
)

const flushSize = 64 << 10

// A printer spells values in a module's dialect. With no writer, it collects the text in buf.
type printer struct {
	module *ir.Module
	buf    []byte
	w      io.Writer
	err    error
	count  int64
	tail   byte // the last byte written to w

	// retyped holds the real pointer types of globals whose uses need a cast to Global.Typ.
	retyped    map[*ir.Global]*ir.Type
	callees    map[*ir.Global]string // whom direct calls go to instead
	offsetBase *ir.Global            // whose offsets start with offsetText
	offsetText string
	spelled    *ir.Type // the latest aggregate type to be printed, as spelling
	spelling   string
	params     []string
	prefix     string // of the names of instructions and blocks
}

// FormatConstant spells a constant, without its type.
func FormatConstant(m *ir.Module, v ir.Value) string {
	p := printer{module: m}
	p.value(v)
	return string(p.buf)
}

func (p *printer) print(parts ...string) {
	for _, s := range parts {
		if len(s) >= flushSize && p.w != nil {
			p.flush()
			p.write(unsafeBytes(s))
		} else {
			p.buf = append(p.buf, s...)
		}
	}
	p.flushIfFull()
}

func (p *printer) flushIfFull() {
	if len(p.buf) >= flushSize && p.w != nil {
		p.flush()
	}
}

func (p *printer) flush() {
	p.write(p.buf)
	p.buf = p.buf[:0]
}

func (p *printer) write(b []byte) {
	if p.err == nil && len(b) > 0 {
		var n int
		n, p.err = p.w.Write(b)
		p.count, p.tail = p.count+int64(n), b[len(b)-1]
	}
}

// separate ends the word printed last. A new operand needs this where the old one did not: i32%x, but i32 0.
func (p *printer) separate() {
	last := p.tail
	if len(p.buf) > 0 {
		last = p.buf[len(p.buf)-1]
	}
	if byteClass[last]&nameByte != 0 {
		p.print(" ")
	}
}

// resume prints source text, apart from the word that a change left before it.
func (p *printer) resume(text string) {
	if text != "" && byteClass[text[0]]&nameByte != 0 {
		p.separate()
	}
	p.print(text)
}

func (p *printer) int(n int64) { p.buf = strconv.AppendInt(p.buf, n, 10) }

func (p *printer) hex(value uint64, digits int) {
	for i := digits - 1; i >= 0; i-- {
		p.buf = append(p.buf, "0123456789ABCDEF"[value>>(4*i)&15])
	}
}

func (p *printer) typed(v ir.Value) {
	switch t := v.Type(); {
	case t.Kind == ir.IntKind && t.Name == "":
		p.buf = strconv.AppendInt(append(p.buf, 'i'), int64(t.Bits), 10)
	case t.IsScalar():
		p.buf = append(p.buf, t.String()...)
	default:
		if t != p.spelled { // a table's elements share a type
			p.spelled, p.spelling = t, t.String()
		}
		p.print(p.spelling)
	}
	p.buf = append(p.buf, ' ')
	p.value(v)
}

func (p *printer) typedList(values []ir.Value) {
	for i, v := range values {
		if i > 0 {
			p.buf = append(p.buf, ", "...)
		}
		p.typed(v)
		p.flushIfFull()
	}
}

func (p *printer) value(v ir.Value) {
	switch v := v.(type) {
	case *ir.Scalar:
		p.scalar(v)
	case *ir.Zero:
		p.zero(v.Typ)
	case *ir.Undef:
		if v.Poison {
			p.print("poison")
		} else {
			p.print("undef")
		}
	case *ir.Aggregate:
		p.aggregate(v)
	case *ir.Data:
		p.data(v)
	case *ir.Global:
		p.address(&ir.Address{Typ: v.Typ, Base: v})
	case *ir.Address:
		p.address(v)
	case *ir.BlockAddress:
		p.blockAddress(v)
	case *ir.Expr:
		p.expression(v.Inst)
	case *ir.InlineAsm:
		p.print("asm sideeffect ", Quote(v.Code), ", ", Quote(v.Constraints))
	case *ir.Verbatim:
		p.print(v.Text)
	case *ir.Param:
		p.param(v)
	case *ir.Inst:
		p.print("%", p.prefix, "v")
		p.int(int64(v.ID))
	}
}

func (p *printer) param(v *ir.Param) {
	if v.ID < len(p.params) {
		p.print("%", p.params[v.ID])
	} else {
		p.print("%", strconv.Itoa(v.ID))
	}
}

func (p *printer) zero(t *ir.Type) {
	switch t.Kind {
	case ir.PointerKind:
		p.print("null")
	case ir.IntKind:
		p.word(t, 0)
	case ir.FloatKind:
		p.scalar(ir.ConstInt(t, 0))
	default:
		p.print("zeroinitializer")
	}
}

func (p *printer) scalar(c *ir.Scalar) {
	switch t := c.Typ; {
	case len(c.Words) == 1:
		p.word(t, c.Words[0])
	case t.Kind == ir.IntKind:
		p.buf = Signed(c).Append(p.buf, 10)
	case t.Bits == 80:
		p.print(hexPrefix(t))
		p.hex(c.Words[1], 4)
		p.hex(c.Words[0], 16)
	default:
		p.print(hexPrefix(t))
		p.hex(c.Words[0], 16)
		p.hex(c.Words[1], 16)
	}
}

// Signed returns the bits of a constant as a two's complement number.
func Signed(c *ir.Scalar) *big.Int {
	var bytes []byte
	for _, w := range slices.Backward(c.Words) {
		bytes = AppendWord(bytes, w, 8, true)
	}
	n := new(big.Int).SetBytes(bytes)
	if n.BitLen() == c.Typ.Bits {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(c.Typ.Bits)))
	}
	return n
}

// word spells a number of at most 64 bits.
func (p *printer) word(t *ir.Type, bits uint64) {
	switch {
	case t.Bits == 1:
		p.buf = strconv.AppendBool(p.buf, bits != 0)
	case t.Kind == ir.IntKind:
		shift := max(64-t.Bits, 0)
		p.int(int64(bits<<shift) >> shift)
	case t.Bits == 16:
		p.print(hexPrefix(t))
		p.hex(bits, 4)
	case t.Bits == 32:
		p.double(formatOf(t).widen(bits))
	default:
		p.double(bits)
	}
}

// double uses the short decimal form where that is exact, as LLVM does.
func (p *printer) double(bits uint64) {
	if bits>>doubleFractionBits&doubleMaxExponent != doubleMaxExponent && !hasManyDigits(math.Float64frombits(bits)) {
		value, start := math.Float64frombits(bits), len(p.buf)
		p.buf = strconv.AppendFloat(p.buf, value, 'e', 6, 64)
		if back, err := strconv.ParseFloat(string(p.buf[start:]), 64); err == nil && back == value {
			return
		}
		p.buf = p.buf[:start]
	}
	p.print("0x")
	p.hex(bits, 16)
}

// hasManyDigits spares most of a table the round trip through text. It is true only of numbers that
// are far from any of seven digits, so the host's rounding cannot change the output.
func hasManyDigits(x float64) bool {
	_, exponent := math.Frexp(x)
	scaled := x * math.Pow10(8-exponent*3/10)
	return -200 < exponent && exponent < 200 && math.Abs(scaled-math.Floor(scaled)-0.5) < 0.49
}

func (p *printer) aggregate(c *ir.Aggregate) {
	opener, closer := "{ ", " }"
	switch {
	case c.Typ.Kind == ir.ArrayKind:
		opener, closer = "[", "]"
	case c.Typ.Kind == ir.VectorKind:
		opener, closer = "<", ">"
	case c.Typ.Packed:
		opener, closer = "<{ ", " }>"
	}
	p.print(opener)
	p.typedList(c.Elems)
	p.print(closer)
}

func (p *printer) data(c *ir.Data) {
	elem := c.Typ.Elem
	if elem.Bits == 8 {
		p.print(`c"`)
		for piece := range slices.Chunk(c.Bytes, flushSize) {
			p.buf = appendEscaped(p.buf, piece)
			p.flushIfFull()
		}
		p.print(`"`)
		return
	}
	p.print("[")
	lead := ", " + elem.String() + " "
	separator := lead[2:]
	for element := range slices.Chunk(c.Bytes, elem.Bits/8) {
		p.flushIfFull()
		p.buf = append(p.buf, separator...)
		p.word(elem, ReadWord(element, p.module.Layout.BigEndian))
		separator = lead
	}
	p.print("]")
}

// ReadWord returns the number that at most eight bytes hold.
func ReadWord(bytes []byte, bigEndian bool) (value uint64) {
	for i, b := range bytes {
		if bigEndian {
			i = len(bytes) - 1 - i
		}
		value |= uint64(b) << (8 * i)
	}
	return value
}

func (p *printer) address(a *ir.Address) {
	t := a.Base.Typ
	if actual := p.retyped[a.Base]; actual != nil {
		t = actual
	}
	if a.Offset == 0 {
		p.convert(t, a.Typ, func() { p.print(GlobalName(a.Base)) })
		return
	}
	bytePointer := p.module.PointerTo(ir.I8, t.AddrSpace)
	index := ir.Int(min(p.module.Layout.IndexBits(t.AddrSpace), 64))
	p.convert(bytePointer, a.Typ, func() {
		if p.offsetBase != a.Base { // a table's pointers mostly lead into one object
			inner := printer{module: p.module}
			inner.convert(t, bytePointer, func() { inner.print(GlobalName(a.Base)) })
			p.offsetBase = a.Base
			p.offsetText = "getelementptr (i8, " + bytePointer.String() + " " + string(inner.buf) + ", " + index.String() + " "
		}
		p.print(p.offsetText)
		p.word(index, uint64(a.Offset))
		p.print(")")
	})
}

func (p *printer) blockAddress(a *ir.BlockAddress) {
	label := a.Label
	if !allDigits(label) {
		label = spell(label)
	}
	p.convert(p.module.PointerTo(ir.I8, a.Func.Typ.AddrSpace), a.Typ, func() {
		p.print("blockaddress(", GlobalName(a.Func), ", %", label, ")")
	})
}

// convert wraps the pointer that inner prints in whatever cast takes it to another type.
func (p *printer) convert(from, to *ir.Type, inner func()) {
	op := PointerCast(from, to)
	if op == ir.OpBitCast && (!p.module.TypedPointers || from.Equal(to)) {
		inner()
		return
	}
	p.print(op.String(), " (", from.String(), " ")
	inner()
	p.print(" to ", to.String(), ")")
}

// PointerCast returns the cast from a pointer type to another, or to an integer type.
func PointerCast(from, to *ir.Type) ir.Op {
	switch {
	case to.Kind == ir.IntKind:
		return ir.OpPtrToInt
	case to.AddrSpace != from.AddrSpace:
		return ir.OpAddrSpaceCast
	}
	return ir.OpBitCast
}

func (p *printer) expression(in *ir.Inst) {
	p.mnemonic(in)
	p.print("(")
	p.operands(in)
	p.print(")")
}
