package partial

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/memory"
)

// copyBlocks emits the region and returns the block at which its paths meet.
func (r *region) copyBlocks() *ir.Block {
	join := &ir.Block{}
	if r.exit != nil {
		r.heads[r.exit] = join
		for _, phi := range cfg.Phis(r.exit) {
			r.results = append(r.results, &ir.Inst{Op: ir.OpPhi, Typ: phi.Typ})
		}
	} else if t := r.f.Func().Content.Elem; t.Kind != ir.VoidKind {
		r.results = []*ir.Inst{{Op: ir.OpPhi, Typ: t}}
	}
	for in, c := range r.copies {
		if in.Op == ir.OpPhi {
			c.Args, c.Targets, c.Source = nil, nil, nil
		}
	}
	r.code.emitJump(r.parts[0].label)
	for _, p := range r.parts {
		r.code.emitLabel(p.label)
		r.copyPart(p, join)
	}
	return join
}

func (r *region) copyPart(p part, join *ir.Block) {
	var unsaved []*ir.Inst // carried values, whose stores must wait for the end of the phis
	save := func() {
		for _, in := range unsaved {
			r.code.emitStore(r.copies[in], r.slots[in], r.slots[in].Align)
		}
		unsaved = nil
	}
	for _, in := range p.insts {
		if engine.IsHint(in) || r.f.IsVariable(in) {
			continue
		}
		if in.Op != ir.OpPhi && in.Op != ir.OpLandingPad {
			save()
		}
		r.copyInst(in, join)
		if r.slots[in] != nil {
			unsaved = append(unsaved, in)
		}
	}
	if save(); p.label == r.heads[r.start.Block] {
		r.code.emitJump(r.parts[0].label)
	}
}

func (r *region) copyInst(in *ir.Inst, join *ir.Block) {
	c := r.copies[in]
	if in.Op != ir.OpPhi {
		for i, arg := range in.Args {
			c.Args[i] = r.value(arg)
		}
	}
	switch {
	case in.Op == ir.OpRet:
		for _, phi := range r.results {
			phi.Args, phi.Targets = append(phi.Args, c.Args[0]), append(phi.Targets, r.tails[in.Block])
		}
		r.code.emitJump(join)
		return
	case r.dropsCleanup(in):
		r.code.emit(c)
		r.addEdge(in.Block, in.Targets[0])
		r.code.emitJump(r.heads[in.Targets[0]])
		return
	case in.Op.IsTerminator():
		for i, to := range in.Targets {
			c.Targets[i] = r.heads[to]
			r.addEdge(in.Block, to)
		}
	}
	r.code.emit(c)
}

// addEdge gives the copies of to's phis their operands for one more edge.
func (r *region) addEdge(from, to *ir.Block) {
	for k, phi := range cfg.Phis(to) {
		c := r.copies[phi]
		if to == r.exit {
			c = r.results[k]
		}
		var v ir.Value
		if last := len(c.Args) - 1; last >= 0 && c.Targets[last] == r.tails[from] {
			v = c.Args[last] // two edges from one block must agree
		} else {
			v = r.value(phi.Args[cfg.Incoming(phi, from)])
		}
		c.Args, c.Targets = append(c.Args, v), append(c.Targets, r.tails[from])
	}
}

// value returns what stands for an operand at the present end of the residual code.
func (r *region) value(v ir.Value) ir.Value {
	def, _ := v.(*ir.Inst)
	switch slot := r.slots[def]; {
	case slot != nil && r.f.IsVariable(def):
		return slot
	case slot != nil:
		return r.code.emitLoad(def.Typ, slot, slot.Align)
	case r.copies[def] != nil:
		return r.copies[def]
	case isLocal(v):
		return r.inputs[v]
	}
	return v
}

// resume gives the frame the region's results as run-time values, and moves it past the region.
func (r *region) resume(join *ir.Block) {
	r.code.emitLabel(join)
	for _, phi := range r.results {
		r.code.emit(phi)
	}
	if r.exposure.ranUnknownCode {
		r.objects.beginStage()
	}
	p := provenance{isForeign: r.exposure.holdsForeignPointers || r.exposure.ranUnknownCode}
	if r.exit == nil {
		r.returnFrom(p)
		return
	}
	for in := range r.insts {
		if !r.f.IsVariable(in) && r.graph.LiveInto(in, r.exit) {
			r.operands.define(r.f.Result(in), r.value(in), p)
		}
		if r.f.IsVariable(in) && r.slots[in] == nil {
			r.f.Result(in)[0] = memory.Undef()
		}
	}
	for _, variable := range r.stored {
		r.operands.define(r.f.Result(variable), r.code.emitLoad(variable.Elem, r.slots[variable], r.slots[variable].Align), p)
	}
	for k, phi := range cfg.Phis(r.exit) {
		r.definePhi(phi, r.results[k], p)
	}
	r.publisher.renewErrno()
	r.m.Jump(r.exit)
}

// definePhi keeps a known value known if every path brings the same one.
func (r *region) definePhi(phi, c *ir.Inst, p provenance) {
	first := -1
	same := true
	r.eachOperand(phi, func(i int) {
		if first < 0 {
			first = i
		}
		same = same && phi.Args[i] == phi.Args[first]
	})
	if _, isInst := phi.Args[first].(*ir.Inst); same && !isInst {
		copy(r.f.Result(phi), r.f.Operand(phi, first))
		return
	}
	r.operands.define(r.f.Result(phi), c, p)
}

func (r *region) returnFrom(p provenance) {
	var result []engine.Value
	if len(r.results) > 0 {
		result = make([]engine.Value, r.m.WordCount(r.results[0].Typ))
		r.operands.define(result, r.results[0], p)
	}
	r.publisher.renewErrno()
	r.returnWith(result)
}
