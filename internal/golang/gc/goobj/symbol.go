package goobj

import (
	"encoding/binary"
	"iter"
	"slices"
)

// A Kind is the section class of a symbol.
type Kind uint8

// The kinds that folding meets.
const (
	Text      Kind = 1
	ReadOnly  Kind = 3
	PlainData Kind = 5 // holds nothing that the collector must see
	Data      Kind = 7
	Zero      Kind = 9
	PlainZero Kind = 10
)

// Relocation types.
const (
	Address     uint16 = 1
	WeakAddress uint16 = Address | 1<<15 // does not keep its target alive
)

// Roles of auxiliary symbols.
const (
	AuxType     uint8 = 0
	auxFuncInfo uint8 = 1
	auxFiles    uint8 = 8
)

// GoABI is the ABI of compiled functions. Data has ABI 0.
const GoABI uint16 = 1

// StaticABI marks data that only its own object can refer to. The linker leaves it out of the
// executable's table of symbols, unless it needs the system's linker.
const StaticABI uint16 = 0xffff

// Local, in [Symbol.Flag], hides a symbol from the system's linker.
const Local uint8 = 2

// UsedInInterface, in [Symbol.Flag2], makes the linker keep the methods of a type.
const UsedInInterface uint8 = 1

// Itab, in [Symbol.Flag2], makes the linker list an itab for the runtime.
const Itab uint8 = 2

// A Header is as much of a symbol as it takes to find it.
type Header struct {
	Name string
	ABI  uint16
	Kind Kind
	Hash []byte // of a symbol that the linker identifies by content, not by name
}

// A Symbol is a definition, or a reference by name.
type Symbol struct {
	Header
	Flag, Flag2 uint8
	Size, Align uint32
	Data        []byte // may be shorter than Size; the rest is zero
	Relocs      []Reloc
	Aux         []Aux

	place Ref // if it is known by index
}

// A Ref is a symbol's place: a table of this object or another package, and an index there.
type Ref struct{ Table, Index uint32 }

// The tables of an object itself. Lower numbers stand for imported packages.
const (
	byName uint32 = 1<<31 - 1 - iota
	byShortHash
	byHash
	_ // the runtime's built-in functions
	byIndex
)

// A Reloc asks the linker to store an address.
type Reloc struct {
	Offset int32
	Size   uint8
	Type   uint16
	Add    int64
	Target Ref
}

// An Aux attaches metadata to a symbol.
type Aux struct {
	Role   uint8
	Target Ref
}

// Resolve returns the symbol that r stands for, or nil if it is another package's.
func (o *Object) Resolve(r Ref) *Symbol {
	table, index := slices.Index(tableRefs[:], r.Table), int(r.Index)
	if table == namedTable && index >= len(o.tables[table]) {
		table, index = refTable, index-len(o.tables[table])
	}
	if table < 0 || index >= len(o.tables[table]) {
		return nil
	}
	return o.symbol(table, index)
}

// NameOf returns the name of a symbol in any package, or "" if the object does not say.
func (o *Object) NameOf(r Ref) string {
	if s := o.Resolve(r); s != nil {
		return s.Name
	}
	if o.foreign == nil {
		const refSize = 8
		o.foreign = map[Ref]string{}
		for rest := o.blocks[refNameBlock]; len(rest) >= refSize+stringSize; rest = rest[refSize+stringSize:] {
			o.foreign[readRef(rest)] = o.text(rest[refSize:])
		}
	}
	return o.foreign[r]
}

// tableRefs has the [Ref.Table] of each table of definitions.
var tableRefs = [refTable]uint32{indexedTable: byIndex, shortHashTable: byShortHash, hashTable: byHash, namedTable: byName}

// Definitions yields the symbols that the object defines, without reading their contents.
func (o *Object) Definitions() iter.Seq2[Ref, Header] {
	return func(yield func(Ref, Header) bool) {
		for table, ref := range tableRefs {
			for i := range o.tables[table] {
				if !yield(Ref{ref, uint32(i)}, o.header(table, i)) {
					return
				}
			}
		}
	}
}

// Number returns the place of a definition among all of [Object.Definitions], as the compiler wrote them.
func (o *Object) Number(r Ref) uint32 {
	return uint32(o.first[slices.Index(tableRefs[:], r.Table)]) + r.Index
}

// ByNumber returns the definition that has a [Object.Number].
func (o *Object) ByNumber(number uint32) *Symbol {
	table := namedTable
	for int(number) < o.first[table] {
		table--
	}
	return o.symbol(table, int(number)-o.first[table])
}

// References returns the names of the symbols that the object refers to by name.
func (o *Object) References() (names []string) {
	for i := range o.tables[refTable] {
		names = append(names, o.header(refTable, i).Name)
	}
	return names
}

// Indexed returns the reference to a function or a variable that is not defined by name.
func (o *Object) Indexed(s *Symbol) (Ref, bool) {
	if s == nil || s.place.Table != byIndex {
		return Ref{}, false
	}
	return s.place, true
}

// Define appends a definition.
func (o *Object) Define(s *Symbol) Ref {
	s.place = Ref{byIndex, o.add(indexedTable, s)}
	return s.place
}

// Refer appends a reference to a symbol of any object. One with a hash is found by that hash:
// of the definitions that share it the linker takes the largest, and this one is empty.
func (o *Object) Refer(s *Symbol) Ref {
	if s.Hash != nil {
		return Ref{byHash, o.add(hashTable, s)}
	}
	return Ref{byName, uint32(len(o.tables[namedTable])) + o.add(refTable, s)}
}

func (o *Object) add(table int, s *Symbol) uint32 {
	o.tables[table] = append(o.tables[table], s)
	return uint32(len(o.tables[table]) - 1)
}

// Start returns the file and line where a function begins, or line 0.
func (o *Object) Start(function *Symbol) (file string, line int) {
	const lineOffset = 12
	for _, aux := range function.Aux {
		s := o.Resolve(aux.Target)
		switch {
		case s == nil:
		case aux.Role == auxFuncInfo && len(s.Data) >= lineOffset+4:
			line = int(binary.LittleEndian.Uint32(s.Data[lineOffset:]))
		case aux.Role == auxFiles:
			delta, _ := binary.Varint(s.Data) // the table of files by address starts from -1
			file = o.stringAt(fileBlock, uint32(delta-1))
		}
	}
	return file, line
}
