package pass

import (
	"bytes"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/llvm/rewrite"
)

// By default a constructor may add this much data. A table loop takes a step for every few bytes
// and passes; one store or memset into a large zero array does not.
const (
	freeGrowth    = 64 << 10
	growthPerStep = 8
)

// Under -Os, a variable that stays in RAM may take this much of the file: a few bytes for each
// that is not zero, and no more than the steps that it saves.
const (
	smallFreeGrowth = 64
	bytesPerNonzero = 8
)

// A veto sets aside a variable or a constructor whose folding does not pay.
type veto struct {
	subject     *ir.Global
	constructor *plan.Constructor
	reason      *engine.Refusal
}

// An account is what one constructor's folding costs.
type account struct {
	growth, rebuild      int64
	steps                uint64 // spent on its variables, by later constructors too
	largest, mostRebuilt *ir.Global
	mostGrowth, mostCost int64
}

func (o Options) weigh(p *plan.Plan, s *shares, staticHeap bool) (vetoes []veto) {
	accounts := make(map[*plan.Constructor]*account, len(p.Constructors))
	for _, c := range p.Constructors {
		accounts[c] = &account{}
	}
	data := ir.NewTable[*plan.Datum](p.Module)
	for _, d := range p.Data {
		data.Set(d.Global, d)
	}
	for _, v := range p.Variables {
		a, growth, cost := accounts[v.Constructor], s.bytesAdded.Get(v.Global), int64(0)
		if !staticHeap {
			cost = rebuildCost(s.blocks[v.Global])
		}
		if reason := o.judgeSize(v, growth, data.Get(v.Global)); reason != nil {
			vetoes = append(vetoes, veto{v.Global, v.Constructor, reason})
			continue
		}
		a.growth, a.rebuild, a.steps = a.growth+growth, a.rebuild+cost, a.steps+v.Steps
		if growth > a.mostGrowth {
			a.largest, a.mostGrowth = v.Global, growth
		}
		if cost > a.mostCost {
			a.mostRebuilt, a.mostCost = v.Global, cost
		}
	}
	for _, c := range p.Constructors {
		if c.Outcome == plan.Kept {
			continue
		}
		a, growth := accounts[c], s.codeBytes[c]
		if a.growth += growth; growth > a.mostGrowth {
			a.largest, a.mostGrowth = c.Func, growth
		}
		vetoes = append(vetoes, o.judge(c, a)...)
	}
	return vetoes
}

// judgeSize returns why a variable of code that should be small is not worth its bytes, or nil.
// A constant always is, since it leaves RAM. d is nil if its initializer does not change.
func (o Options) judgeSize(v *plan.Variable, growth int64, d *plan.Datum) *engine.Refusal {
	if o.MaxGrowth != 0 || growth <= smallFreeGrowth || !v.Constructor.Func.Attrs.OptSize || d != nil && d.Constant {
		return nil
	}
	limit := int64(v.Steps)
	if d != nil && d.Image != nil {
		limit = min(limit, growth-fileSize(d.Image)+bytesPerNonzero*nonzeroBytes(d.Image))
	}
	if growth <= smallFreeGrowth+limit {
		return nil
	}
	return engine.Refuse(engine.Growth, "@%s would add %d bytes of data to code that is optimized for size", v.Global.Name, growth)
}

func nonzeroBytes(image *plan.Image) (n int64) {
	for _, chunk := range image.Chunks {
		n += int64(len(chunk.Bytes) - bytes.Count(chunk.Bytes, []byte{0}))
	}
	for _, reloc := range image.Relocs {
		n += int64(reloc.Size)
	}
	return n
}

func (o Options) judge(c *plan.Constructor, a *account) []veto {
	limit, steps := o.MaxGrowth, max(c.Steps, a.steps)
	if limit == 0 {
		limit = freeGrowth + growthPerStep*int64(steps)
	}
	switch {
	case limit > 0 && a.growth > limit:
		return []veto{{a.largest, c, engine.Refuse(engine.Growth,
			"@%s would add %d bytes of data to save %d steps", a.largest.Name, a.mostGrowth, steps)}}
	case a.rebuild > 2*int64(steps): // a step is about two instructions when neither is optimized
		return []veto{{c.Func, c, engine.Refuse(engine.RebuildCost,
			"rebuilding the heap blocks of @%s would cost more than the %d steps that it saves", a.mostRebuilt.Name, steps)}}
	}
	return nil
}

// rebuildCost estimates the machine instructions that rebuilding takes, beyond the allocations
// themselves, which the original makes too. The figures are callgrind's, on unoptimized x86-64 code.
func rebuildCost(blocks []*plan.Block) (cost int64) {
	for _, b := range blocks {
		if b.Static {
			continue
		}
		data, relocs := plainBytes(b.Image), int64(len(b.Image.Relocs))
		if len(blocks) > rewrite.MaxSeparateBlocks {
			cost += 35 + data/16 + 22*relocs
		} else {
			cost += 5 + min(data/4, 25+data/16) + 3*relocs
		}
	}
	return cost
}
