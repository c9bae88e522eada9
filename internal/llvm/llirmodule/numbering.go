package llirmodule

import (
	"iter"
	"sync"

	llir "github.com/llir/llvm/ir"
)

// Printing an llir module numbers all that has no name, for good: if a value is then added before a
// numbered one, the next printing panics. The module's owner may well go on building it, so the
// numbers are only borrowed here.

// A numbered is anything that llir numbers when it prints.
type numbered interface {
	ID() int64
	SetID(id int64)
}

// What stands for "no number yet".
const (
	noValueID    = 0
	noMetadataID = -1
)

// numberingLock lets goroutines that only read a module share it.
var numberingLock sync.Mutex

// withNumbers calls use with the values of m free to be numbered afresh, and then puts every number
// back, also after a panic. Numbers that the owner gave to metadata stay as they are throughout.
func withNumbers(m *llir.Module, use func()) {
	type loan struct {
		numbered
		id int64
	}
	numberingLock.Lock()
	defer numberingLock.Unlock()
	var loans []loan
	defer func() {
		for _, l := range loans {
			l.SetID(l.id)
		}
	}()
	for _, node := range m.MetadataDefs {
		loans = append(loans, loan{node, node.ID()})
	}
	for v := range values(m) {
		loans = append(loans, loan{v, v.ID()})
	}
	for _, l := range loans[len(m.MetadataDefs):] {
		l.SetID(noValueID)
	}
	use()
}

// values yields the globals and the locals of m.
func values(m *llir.Module) iter.Seq[numbered] {
	return func(yield func(numbered) bool) {
		if !each(m.Globals, yield) || !each(m.Aliases, yield) || !each(m.IFuncs, yield) || !each(m.Funcs, yield) {
			return
		}
		for _, f := range m.Funcs {
			if !eachLocal(f, yield) {
				return
			}
		}
	}
}

// eachLocal yields in the order in which printing numbers.
func eachLocal(f *llir.Func, yield func(numbered) bool) bool {
	if !each(f.Params, yield) {
		return false
	}
	for _, b := range f.Blocks {
		if !yield(b) || !each(b.Insts, yield) || !each([]llir.Terminator{b.Term}, yield) {
			return false
		}
	}
	return true
}

func each[T any](items []T, yield func(numbered) bool) bool {
	for _, item := range items {
		if v, ok := any(item).(numbered); ok && !yield(v) {
			return false
		}
	}
	return true
}

// unnumber takes away the numbers that llir's parser gave to what is now part of the owner's module.
func unnumber(taken []any) {
	reset := func(v numbered) bool {
		v.SetID(noValueID)
		return true
	}
	for _, entity := range taken {
		switch entity := entity.(type) {
		case *llir.Func:
			reset(entity)
			eachLocal(entity, reset)
		case *llir.Global, *llir.Alias, *llir.IFunc:
			reset(entity.(numbered))
		case numbered:
			entity.SetID(noMetadataID)
		}
	}
}
