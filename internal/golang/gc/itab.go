package gc

import (
	"cmp"
	"go/types"
	"slices"
	"strings"
)

// The words of an itab.
const (
	ItabInterface = iota
	ItabType
	_           // a hash
	ItabMethods // the code of each
)

// ItabOrder returns an interface's methods in the order of their code in an itab.
func ItabOrder(iface *types.Interface) []*types.Func {
	return slices.SortedFunc(iface.Methods(), func(a, b *types.Func) int {
		switch {
		case a.Exported() && b.Exported():
			return strings.Compare(a.Name(), b.Name())
		case a.Exported():
			return -1
		case b.Exported():
			return 1
		}
		return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Pkg().Path(), b.Pkg().Path()))
	})
}
