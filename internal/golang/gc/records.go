package gc

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// The words of a globaloptBlock in [RuntimeFile].
const (
	BlockAddress = iota
	BlockTemplate
	BlockType
	BlockIsMap
	BlockReferences
	BlockWords
)

// The fields of [MapRecord] that follow the header of the runtime's own map.
const (
	MapType = 6 + iota
	MapEntries
	MapCount
	MapStride
	MapElemStart
	MapHoldsBlocks
)

// MapRecord returns the layout of a globaloptMap in [RuntimeFile], with its header spelled out.
func MapRecord() *types.Struct {
	wide, word, pointer := types.Typ[types.Uint64], types.Typ[types.Uintptr], types.Typ[types.UnsafePointer]
	return gosyntax.Record(wide, word, pointer, word, types.Typ[types.Uint32], wide, pointer, pointer, word, word, word, word)
}

// The fields of [TypeRecord].
const (
	TypeSize = iota
	TypePointerBytes
	TypeHash
	TypeFlags
	TypeAlign
	TypeFieldAlign
	TypeKind
	TypeEqual
	TypeMask
	TypeName
	TypePointerTo
)

// TypeRecord returns the layout of abi.Type, with which every type descriptor starts.
func TypeRecord() *types.Struct {
	word, small, octet := types.Typ[types.Uintptr], types.Typ[types.Uint32], types.Typ[types.Uint8]
	return gosyntax.Record(word, word, small, octet, octet, octet, octet, word, word, small, small)
}

// The fields of [ChannelRecord] that make sets.
const (
	ChannelCapacity = 1
	ChannelBuffer   = 2
	ChannelElemSize = 3
	ChannelElemType = 6
)

// ChannelRecord returns the layout of the runtime's hchan, with its queues and its lock spelled out.
// A channel that needs no buffer has the address of its own [ChannelBuffer] there.
func ChannelRecord() *types.Struct {
	word, pointer := types.Typ[types.Uintptr], types.Typ[types.UnsafePointer]
	return gosyntax.Record(word, word, pointer, types.Typ[types.Uint16], types.Typ[types.Uint32], pointer, pointer, word, word,
		pointer, pointer, pointer, pointer, pointer, word)
}
