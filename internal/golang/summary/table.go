package summary

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/naming"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// names are those of the referents of all the summaries in a volume.
type names struct {
	Types     []naming.Type
	Functions []naming.Function
	Variables []variable
}

type variable struct{ Package, Name string }

// places are those of one summary's referents among the names.
type places struct{ Types, Functions, Variables []int32 }

// A table finds what each name stands for once, and only if it is needed.
type table struct {
	naming.Namer
	names     names
	types     column[types.Type]
	functions column[*ssa.Function]
	variables column[*types.Var]
}

type column[T comparable] struct {
	found []T         // by place; zero until it is
	added map[T]int32 // in this link
}

func newColumn[T comparable](size int) column[T] { return column[T]{make([]T, size), map[T]int32{}} }

func newTable(namer naming.Namer, old names) table {
	return table{namer, old, newColumn[types.Type](len(old.Types)), newColumn[*ssa.Function](len(old.Functions)), newColumn[*types.Var](len(old.Variables))}
}

// find fails if the program lacks any.
func (t *table) find(at places) (r *source.Referents, ok bool) {
	r = &source.Referents{}
	return r, findAll(&r.Types.List, at.Types, t.types, t.names.Types, t.FindType) &&
		findAll(&r.Functions.List, at.Functions, t.functions, t.names.Functions, t.FindFunction) &&
		findAll(&r.Variables.List, at.Variables, t.variables, t.names.Variables, t.findVariable)
}

func findAll[T comparable, N any](list *[]T, at []int32, c column[T], names []N, find func(N) T) bool {
	var none T
	*list = make([]T, len(at))
	for i, place := range at {
		if c.found[place] == none {
			c.found[place] = find(names[place])
		}
		if (*list)[i] = c.found[place]; c.found[place] == none {
			return false
		}
	}
	return true
}

// add fails if any has no name that leads back to it.
func (t *table) add(r *source.Referents) (at places, ok bool) {
	ok = addAll(&at.Types, r.Types.List, &t.types, &t.names.Types, t.IdentifyType) &&
		addAll(&at.Functions, r.Functions.List, &t.functions, &t.names.Functions, t.IdentifyFunction) &&
		addAll(&at.Variables, r.Variables.List, &t.variables, &t.names.Variables, t.identifyVariable)
	return at, ok
}

func addAll[T comparable, N any](at *[]int32, list []T, c *column[T], names *[]N, identify func(T) (N, bool)) bool {
	for _, item := range list {
		if _, known := c.added[item]; !known {
			name, ok := identify(item)
			if !ok {
				return false
			}
			c.added[item], c.found, *names = int32(len(c.found)), append(c.found, item), append(*names, name)
		}
		*at = append(*at, c.added[item])
	}
	return true
}

func (t *table) identifyVariable(v *types.Var) (variable, bool) {
	name := variable{Package: t.IDOf(v), Name: v.Name()}
	return name, t.findVariable(name) == v
}

func (t *table) findVariable(name variable) *types.Var {
	v, _ := t.Member(name.Package, name.Name).(*types.Var)
	return v
}
