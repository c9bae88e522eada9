package memory

import (
	"cmp"
	"math/bits"
)

// An encoding lays values out as the target's bytes in a page, and reads them back.
type encoding struct {
	wordSize  uint64 // of a pointer
	wordShift uint8
	wordState uint64 // the states of a pointer's bytes
	bigEndian bool
	mixed     [][8]Piece
	mixedIDs  map[[8]Piece]uint64
	budget
}

func newEncoding(config Config) encoding {
	e := encoding{
		wordSize:  1,
		bigEndian: config.BigEndian,
		mixedIDs:  map[[8]Piece]uint64{},
		budget:    budget{limit: cmp.Or(config.Limit, 1<<62)},
	}
	for e.wordSize < min(config.PointerSize, 8) {
		e.wordSize, e.wordShift = e.wordSize*2, e.wordShift+1
	}
	e.wordState = inWord * eachByte >> (64 - 8*e.wordSize)
	return e
}

// piece returns byte i of p.
func (e *encoding) piece(p *page, i uint64) Piece {
	switch p.state[i] {
	case plain:
		return Piece{Of: Bits(uint64(p.data[i])), Size: 1}
	case fragment:
		e.effort += fragmentEffort
		return p.fragments[uint16(i)]
	case inWord:
		start := i &^ (e.wordSize - 1)
		return Piece{Of: e.word(p, start), Size: uint8(e.wordSize), Index: uint8(e.rank(i-start, e.wordSize))}
	}
	return Piece{Of: Undef(), Size: 1}
}

// rank converts between a byte's place in memory and its significance.
func (e *encoding) rank(i, size uint64) uint64 {
	if e.bigEndian {
		return size - 1 - i
	}
	return i
}

func (e *encoding) word(p *page, start uint64) Value {
	return Value{Bits: e.inTargetOrder(peek(p.data, start, e.wordSize)), Tag: p.tagAt(start >> e.wordShift)}
}

// inTargetOrder converts between a pointer's bits and its bytes read as little-endian.
func (e *encoding) inTargetOrder(word uint64) uint64 {
	if e.bigEndian {
		return bits.ReverseBytes64(word) >> (64 - 8*e.wordSize)
	}
	return word
}

func (e *encoding) setTag(p *page, word uint64, tag Tag) {
	if !p.trySetTag(word, tag) {
		words, before := len(p.data)>>e.wordShift, p.tableCost()
		p.spreadTag(words)
		p.tags[word] = tag
		e.used += p.tableCost() - before
		e.effort += uint64(words)
	}
}

func (e *encoding) setWord(p *page, start uint64, v Value) {
	e.setTag(p, start>>e.wordShift, v.Tag)
	poke(p.data, start, e.wordSize, e.inTargetOrder(v.Bits))
	poke(p.state, start, e.wordSize, e.wordState)
}

func (e *encoding) setPiece(p *page, i uint64, piece Piece) {
	e.effort += pieceEffort
	switch piece.Of.Kind() {
	case Plain:
		p.data[i], p.state[i] = byte(piece.Of.Bits), plain
	case Undefined:
		p.data[i], p.state[i] = 0, unset
	default:
		if p.fragments == nil {
			p.fragments = map[uint16]Piece{}
		}
		if _, known := p.fragments[uint16(i)]; !known {
			e.used += fragmentCost
			e.effort += 2 * fragmentEffort
		}
		e.effort += fragmentEffort
		p.data[i], p.state[i], p.fragments[uint16(i)] = 0, fragment, piece
	}
}

// splitAt breaks up the pointer that straddles offset i, so that one side can be overwritten.
func (e *encoding) splitAt(p *page, i uint64) {
	start := i &^ (e.wordSize - 1)
	if start == i || p.state[start] != inWord {
		return
	}
	p.states |= fragment
	pieces := e.Pieces(e.word(p, start), e.wordSize)
	for j := range e.wordSize {
		e.setPiece(p, start+j, pieces[e.rank(j, e.wordSize)])
	}
}

// Pieces returns the bytes of a value of the given size, least significant first.
// A plain or undefined byte is its own one-byte value.
func (e *encoding) Pieces(v Value, size uint64) (pieces [8]Piece) {
	if v.Kind() == Mixed {
		return e.mixed[v.Tag.Payload()]
	}
	for i := range size {
		switch {
		case byte(v.UndefinedBits()>>(8*i)) == 0xff:
			pieces[i] = Piece{Of: Undef(), Size: 1}
		case v.Kind() == Plain || v.Kind() == Undefined:
			pieces[i] = Piece{Of: Bits(v.Bits >> (8 * i) & 0xff), Size: 1}
		default:
			pieces[i] = Piece{Of: v, Size: uint8(size), Index: uint8(i)}
		}
	}
	return pieces
}

// Join is the inverse of [Memory.Pieces]: it makes one value of up to eight bytes.
func (e *encoding) Join(pieces []Piece) Value {
	var bits, undefined uint64
	whole, tagged := true, false
	for i, p := range pieces {
		switch p.Of.Kind() {
		case Plain:
			bits |= p.Of.Bits << (8 * i)
		case Undefined:
			undefined |= 0xff << (8 * i)
		case Poison:
			return p.Of
		default:
			tagged = true
		}
		whole = whole && p == Piece{Of: pieces[0].Of, Size: uint8(len(pieces)), Index: uint8(i)}
	}
	switch {
	case !tagged:
		return PartlyDefined(bits, undefined)
	case whole:
		return pieces[0].Of
	}
	var key [8]Piece
	copy(key[:], pieces)
	e.effort += mixedEffort
	id, ok := e.mixedIDs[key]
	if !ok {
		id = uint64(len(e.mixed))
		e.mixed, e.mixedIDs[key] = append(e.mixed, key), id
		e.used += mixedCost
		e.effort += 4 * mixedEffort
	}
	return Value{Tag: NewTag(Mixed, id)}
}
