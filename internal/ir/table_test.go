package ir_test

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/globalopt/globalopt/internal/ir"
)

func TestTableAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	own, library := &ir.Module{}, &ir.Module{}
	table, want := ir.NewTable[int](own), map[*ir.Global]int{}
	globals := []*ir.Global{nil}
	for range 100 {
		// The three share an index, and the module grows under the table.
		globals = append(globals, own.Add(&ir.Global{}), library.Add(&ir.Global{}), &ir.Global{Index: len(library.Globals) - 1})
		globals = append(globals, &ir.Global{Serial: random.IntN(1 << random.IntN(15))}) // some share one, and some are far out
		for range 5 {
			g, v := globals[random.IntN(len(globals))], random.IntN(3)
			table.Set(g, v)
			if want[g] = v; v == 0 {
				delete(want, g)
			}
		}
		for i, g := range globals {
			if got := table.Get(g); got != want[g] {
				t.Fatalf("global %d has %d, want %d", i, got, want[g])
			}
		}
		if got := maps.Collect(table.All()); !maps.Equal(got, want) || table.Len() != len(want) {
			t.Fatalf("the table yields %v and counts %d, want %v", got, table.Len(), want)
		}
	}
}
