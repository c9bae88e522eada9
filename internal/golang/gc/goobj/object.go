package goobj

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unsafe"
)

// The blocks of an object file, in order.
const (
	_ = iota // imports
	_        // packages referred to
	fileBlock
	firstTableBlock
	_
	_
	_
	_
	_ // flags of references
	shortHashBlock
	hashBlock
	relocIndexBlock
	auxIndexBlock
	dataIndexBlock
	relocBlock
	auxBlock
	dataBlock
	refNameBlock
	blockCount
)

// The symbol tables, in order.
const (
	indexedTable = iota
	shortHashTable
	hashTable
	namedTable
	refTable
	tableCount
)

const (
	objectMagic = "\x00go120ld"
	offsetsAt   = len(objectMagic) + 8 + 4 // after the fingerprint and the flags
	stringSize  = 8
	symbolSize  = 21
	relocSize   = 23
	auxSize     = 9
)

// ErrForeign reports a member that the Go tools did not write, such as the object of a C file.
var ErrForeign = errors.New("not a Go object file")

var errMalformed = errors.New("malformed Go object file")

var le = binary.LittleEndian

// An Object is the output of the compiler or the assembler.
type Object struct {
	preamble []byte // the text before the binary part
	head     []byte // the header and the strings, which are addressed from its start
	blocks   [blockCount][]byte
	tables   [tableCount][]*Symbol // nil for each that has not been read yet
	first    [tableCount]int       // the number of each table's first symbol in the indices
	foreign  map[Ref]string        // see [Object.NameOf]
}

// ParseObject reads an archive member, whose bytes must not change while it or any name from it is in use.
func ParseObject(data []byte) (*Object, error) {
	if !bytes.HasPrefix(data, []byte("go object ")) {
		return nil, ErrForeign
	}
	start := bytes.Index(data, []byte("\n!\n"+objectMagic))
	if start < 0 {
		return nil, ErrForeign
	}
	start += len("\n!\n")
	o, body := &Object{preamble: data[:start]}, data[start:]
	if len(body) < offsetsAt+4*(blockCount+1) {
		return nil, errMalformed
	}
	offsets := body[offsetsAt:]
	for i := range o.blocks {
		var ok bool
		if o.blocks[i], ok = span(body, offsets, i, 1); !ok {
			return nil, errMalformed
		}
	}
	o.head = body[:le.Uint32(offsets)]
	if !o.checkTables() {
		return nil, errMalformed
	}
	return o, nil
}

// span returns the records of block between entries i and i+1 of an index.
func span(block, index []byte, i int, size uint64) ([]byte, bool) {
	if len(index) < 4*i+8 {
		return nil, false
	}
	from, to := uint64(le.Uint32(index[4*i:]))*size, uint64(le.Uint32(index[4*i+4:]))*size
	if from > to || to > uint64(len(block)) {
		return nil, false
	}
	return block[from:to:to], true
}

func (o *Object) text(ref []byte) string {
	size, at := uint64(le.Uint32(ref)), uint64(le.Uint32(ref[4:]))
	if size == 0 || at+size > uint64(len(o.head)) {
		return ""
	}
	return unsafe.String(&o.head[at], size)
}

func (o *Object) stringAt(block int, index uint32) string {
	if uint64(index) >= uint64(len(o.blocks[block])/stringSize) {
		return ""
	}
	return o.text(o.blocks[block][index*stringSize:])
}

// hashes returns the block that has the hashes of a table, and their size.
func hashes(table int) (block, size int) {
	switch table {
	case shortHashTable:
		return shortHashBlock, 8
	case hashTable:
		return hashBlock, 16
	}
	return hashBlock, 0
}

// checkTables makes sure that every symbol can be read.
func (o *Object) checkTables() bool {
	defined := 0
	for t := range o.tables {
		o.tables[t], o.first[t] = make([]*Symbol, len(o.blocks[firstTableBlock+t])/symbolSize), defined
		if block, size := hashes(t); len(o.blocks[block]) < len(o.tables[t])*size {
			return false
		}
		defined += len(o.tables[t])
	}
	for i := range o.first[refTable] {
		if _, _, _, ok := o.contents(i); !ok {
			return false
		}
	}
	return true
}

func (o *Object) contents(i int) (relocs, aux, data []byte, ok bool) {
	relocs, relocsOK := span(o.blocks[relocBlock], o.blocks[relocIndexBlock], i, relocSize)
	aux, auxOK := span(o.blocks[auxBlock], o.blocks[auxIndexBlock], i, auxSize)
	data, dataOK := span(o.blocks[dataBlock], o.blocks[dataIndexBlock], i, 1)
	return relocs, aux, data, relocsOK && auxOK && dataOK
}

func (o *Object) header(table, i int) Header {
	if s := o.tables[table][i]; s != nil {
		return s.Header
	}
	r := o.blocks[firstTableBlock+table][i*symbolSize:]
	h := Header{Name: o.text(r), ABI: le.Uint16(r[8:]), Kind: Kind(r[10])}
	if block, size := hashes(table); size > 0 {
		h.Hash = o.blocks[block][i*size:][:size]
	}
	return h
}

// symbol reads one the first time that it is asked for. A plan looks into few.
func (o *Object) symbol(table, i int) *Symbol {
	if s := o.tables[table][i]; s != nil {
		return s
	}
	r := o.blocks[firstTableBlock+table][i*symbolSize:]
	s := &Symbol{Header: o.header(table, i), Flag: r[11], Flag2: r[12], Size: le.Uint32(r[13:]), Align: le.Uint32(r[17:])}
	if o.tables[table][i] = s; table == indexedTable {
		s.place = Ref{byIndex, uint32(i)}
	} else if table == refTable {
		return s
	}
	relocs, aux, data, _ := o.contents(o.first[table] + i)
	s.Data, s.Relocs, s.Aux = data, make([]Reloc, len(relocs)/relocSize), make([]Aux, len(aux)/auxSize)
	for j := range s.Relocs {
		r := relocs[j*relocSize:]
		s.Relocs[j] = Reloc{int32(le.Uint32(r)), r[4], le.Uint16(r[5:]), int64(le.Uint64(r[7:])), readRef(r[15:])}
	}
	for j := range s.Aux {
		s.Aux[j] = Aux{aux[j*auxSize], readRef(aux[j*auxSize+1:])}
	}
	return s
}

func readRef(b []byte) Ref { return Ref{le.Uint32(b), le.Uint32(b[4:])} }

func appendRef(b []byte, r Ref) []byte { return le.AppendUint32(le.AppendUint32(b, r.Table), r.Index) }

// Bytes returns the object as an archive member.
func (o *Object) Bytes() []byte {
	w := writer{head: bytes.Clone(o.head), blocks: o.blocks}
	for i, old := range o.blocks {
		if firstTableBlock <= i && i < firstTableBlock+tableCount || shortHashBlock <= i && i <= dataBlock {
			w.blocks[i] = make([]byte, 0, len(old)+len(old)/8)
		}
	}
	w.index()
	for t, table := range o.tables {
		for i := range table {
			w.symbol(t, o.symbol(t, i))
		}
	}
	at := len(w.head)
	for i, block := range w.blocks {
		le.PutUint32(w.head[offsetsAt+4*i:], uint32(at))
		at += len(block)
	}
	le.PutUint32(w.head[offsetsAt+4*blockCount:], uint32(at))
	return bytes.Join(append([][]byte{o.preamble, w.head}, w.blocks[:]...), nil)
}

type writer struct {
	head   []byte
	blocks [blockCount][]byte
}

func (w *writer) symbol(table int, s *Symbol) {
	r := le.AppendUint32(w.blocks[firstTableBlock+table], uint32(len(s.Name)))
	r = le.AppendUint32(r, uint32(len(w.head)))
	w.head = append(w.head, s.Name...)
	r = append(le.AppendUint16(r, s.ABI), byte(s.Kind), s.Flag, s.Flag2)
	w.blocks[firstTableBlock+table] = le.AppendUint32(le.AppendUint32(r, s.Size), s.Align)
	if table == refTable {
		return
	}
	block, _ := hashes(table)
	w.blocks[block] = append(w.blocks[block], s.Hash...)
	for _, reloc := range s.Relocs {
		r := append(le.AppendUint32(w.blocks[relocBlock], uint32(reloc.Offset)), reloc.Size)
		r = le.AppendUint64(le.AppendUint16(r, reloc.Type), uint64(reloc.Add))
		w.blocks[relocBlock] = appendRef(r, reloc.Target)
	}
	for _, aux := range s.Aux {
		w.blocks[auxBlock] = appendRef(append(w.blocks[auxBlock], aux.Role), aux.Target)
	}
	w.blocks[dataBlock] = append(w.blocks[dataBlock], s.Data...)
	w.index()
}

// index records where the contents of the next symbol start.
func (w *writer) index() {
	w.blocks[relocIndexBlock] = le.AppendUint32(w.blocks[relocIndexBlock], uint32(len(w.blocks[relocBlock])/relocSize))
	w.blocks[auxIndexBlock] = le.AppendUint32(w.blocks[auxIndexBlock], uint32(len(w.blocks[auxBlock])/auxSize))
	w.blocks[dataIndexBlock] = le.AppendUint32(w.blocks[dataIndexBlock], uint32(len(w.blocks[dataBlock])))
}
