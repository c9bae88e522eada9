package gc

import (
	"go/types"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// The names by which a folded sync.Map is put together.
const (
	TriePackage = "internal/sync"
	TrieFiller  = TriePackage + ".globaloptFill"
	// TrieHash and TrieEqual are the runtime's functions for keys and values of type any. The hash
	// differs from process to process whatever its seed.
	TrieHash  = "nilinterhash"
	TrieEqual = "nilinterequal"
)

// TrieFile is compiled into [TriePackage], to put the entries of a folded sync.Map in its tree.
// They are laid out as its leaves are, so only the inner nodes need be allocated. But a leaf that
// is data lives for ever, and so is copied if it leads to the heap.
const TrieFile = `package sync

import (
	"internal/goarch"
	"unsafe"
)

func globaloptFill(root *indirect[any, any], leaves []entry[any, any], hash hashFunc, copies bool) {
	trie := HashTrieMap[any, any]{keyHash: hash}
	for i := range leaves {
		leaf := &leaves[i]
		if copies {
			leaf = newEntryNode(leaf.key, leaf.value)
			leaves[i].key, leaves[i].value = nil, nil
		}
		parent, bits, shift := root, hash(unsafe.Pointer(&leaf.key), 0), uint(8*goarch.PtrSize)
		for {
			shift -= nChildrenLog2
			slot := &parent.children[(bits>>shift)&nChildrenMask]
			if child := slot.Load(); child == nil {
				slot.Store(&leaf.node)
			} else if child.isEntry {
				slot.Store(trie.expand(child.entry(), leaf, bits, shift, parent))
			} else {
				parent = child.indirect()
				continue
			}
			break
		}
	}
}
`

// The fields of [TrieRecord] that follow its [MapRecord].
const (
	TrieFill = 1 + iota
	TrieRoot
)

// TrieRecord returns the layout of a globaloptTrie in [RuntimeFile], given the type of a tree's root.
func TrieRecord(root types.Type) *types.Struct {
	return gosyntax.Record(MapRecord(), types.Typ[types.UnsafePointer], root)
}

// A Trie is the layout of a sync.Map.
type Trie struct {
	// Header is the sync.Map itself, as its one field that has a size.
	Header     *types.Struct
	Root, Leaf *types.Struct // the nodes
}

// TrieOf returns the layout of a sync.Map, given the scope of [TriePackage].
func TrieOf(scope *types.Scope) Trie {
	anything := types.NewInterfaceType(nil, nil)
	ofAny := func(name string) *types.Struct {
		t, _ := types.Instantiate(nil, scope.Lookup(name).Type(), []types.Type{anything, anything}, false) // it fails only if told to check
		return t.Underlying().(*types.Struct)
	}
	return Trie{Header: ofAny("HashTrieMap"), Root: ofAny("indirect"), Leaf: ofAny("entry")}
}
