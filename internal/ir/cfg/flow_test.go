package cfg

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/globalopt/globalopt/internal/ir"
)

func randomGraph(random *rand.Rand) *Graph {
	body := &ir.Body{}
	for range 2 + random.IntN(8) {
		body.NewBlock()
	}
	for _, b := range body.Blocks {
		end := b.Append(&ir.Inst{Op: ir.OpSwitch})
		for range random.IntN(4) {
			end.Targets = append(end.Targets, body.Blocks[1+random.IntN(len(body.Blocks)-1)])
		}
		if len(end.Targets) == 0 {
			end.Op = []ir.Op{ir.OpRet, ir.OpRet, ir.OpUnreachable}[random.IntN(3)]
		}
	}
	body.Number()
	return New(body)
}

// returnsAvoiding reports whether some path from the end of b returns without entering avoid.
func returnsAvoiding(b, avoid *ir.Block) bool {
	return slices.ContainsFunc(append(Reach(b, avoid, (*ir.Block).Successors), b), func(b *ir.Block) bool { return b.Terminator().Op == ir.OpRet })
}

func TestJoinIsTheNearestUnavoidableBlock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 3000 {
		g := randomGraph(random)
		for _, b := range g.Body.Blocks {
			var want *ir.Block
			for _, c := range g.Body.Blocks {
				unavoidable := c != b && returnsAvoiding(b, nil) && !returnsAvoiding(b, c)
				if unavoidable && (want == nil || !returnsAvoiding(c, want)) {
					want = c
				}
			}
			if got := g.Join(b); got != want {
				t.Fatalf("graph %d, block %d: Join = %v, want %v", round, b.Index, got, want)
			}
		}
	}
}

func TestLivenessAroundALoop(t *testing.T) {
	body := &ir.Body{}
	entry, loop, exit := body.NewBlock(), body.NewBlock(), body.NewBlock()
	limit := entry.Append(&ir.Inst{Op: ir.OpLoad})
	entry.Append(&ir.Inst{Op: ir.OpBr, Targets: []*ir.Block{loop}})
	i := loop.Append(&ir.Inst{Op: ir.OpPhi, Targets: []*ir.Block{entry, loop}})
	next := loop.Append(&ir.Inst{Op: ir.OpAdd, Args: []ir.Value{i, i}})
	test := loop.Append(&ir.Inst{Op: ir.OpICmp, Args: []ir.Value{next, limit}})
	branch := loop.Append(&ir.Inst{Op: ir.OpBr, Args: []ir.Value{test}, Targets: []*ir.Block{loop, exit}})
	ret := exit.Append(&ir.Inst{Op: ir.OpRet})
	i.Args = []ir.Value{ir.ConstInt(ir.I32, 1), next}
	body.Number()
	g := New(body)
	for name, tt := range map[string]struct {
		def, at *ir.Inst
		want    bool
	}{
		"a phi before its use":        {i, next, true},
		"a phi after its last use":    {i, test, false},
		"a value before it is made":   {next, next, false},
		"a value that feeds a phi":    {next, branch, true},
		"an invariant after its use":  {limit, branch, true},
		"an invariant after the loop": {limit, ret, false},
	} {
		if got := g.LiveBefore(tt.def, tt.at); got != tt.want {
			t.Errorf("%s: live = %v", name, got)
		}
	}
	if cycle := g.Cycle(loop); len(cycle) != 1 || !cycle[loop] {
		t.Errorf("Cycle = %v, want the loop alone", cycle)
	}
}
