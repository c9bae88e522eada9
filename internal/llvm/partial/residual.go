package partial

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// residual is the code that a constructor leaves, as a list that a rewind can cut.
type residual struct {
	*evaluation
	params      []*ir.Param
	statements  []statement
	allocas     []*ir.Inst
	stack       []*slot
	stackBytes  uint64 // that the slots' first tenants take
	personality ir.Value
	bytesMoved  uint64 // that it copies or compares in bulk
}

// A statement is an instruction, the start of a block or the start of a stage.
type statement struct {
	inst     *ir.Inst
	label    *ir.Block
	stage    *plan.Stage
	optional bool // it may go if nothing uses its result
}

func (rc *residual) emit(in *ir.Inst) *ir.Inst {
	if len(rc.statements) > 2*maxResidual { // one object can take millions of stores to send
		giveUp(engine.Growth, "the residual code would have more than %d instructions", maxResidual)
	}
	optional := in.Op.IsPure() && (in.Op < ir.OpUDiv || in.Op > ir.OpSRem) || in.Op == ir.OpPhi
	rc.statements = append(rc.statements, statement{inst: in, optional: optional})
	return in
}

func (rc *residual) emitOptional(in *ir.Inst) *ir.Inst {
	rc.statements = append(rc.statements, statement{inst: in, optional: true})
	return in
}

func (rc *residual) emitLabel(b *ir.Block) {
	rc.statements = append(rc.statements, statement{label: b})
}

func (rc *residual) emitOp(op ir.Op, t *ir.Type, args ...ir.Value) ir.Value {
	return rc.emit(&ir.Inst{Op: op, Typ: t, Args: args})
}

func (rc *residual) emitJump(to *ir.Block) {
	rc.emit(&ir.Inst{Op: ir.OpBr, Typ: ir.Void, Targets: []*ir.Block{to}})
}

func (rc *residual) emitStore(v, address ir.Value, align uint64) {
	rc.emit(&ir.Inst{Op: ir.OpStore, Typ: ir.Void, Args: []ir.Value{v, address}, Align: align})
}

func (rc *residual) emitLoad(t *ir.Type, address ir.Value, align uint64) *ir.Inst {
	return rc.emitOptional(&ir.Inst{Op: ir.OpLoad, Typ: t, Args: []ir.Value{address}, Align: align})
}

func (rc *residual) newAlloca(t *ir.Type, align uint64) *ir.Inst {
	in := &ir.Inst{Op: ir.OpAlloca, Typ: rc.module.PointerTo(t, rc.m.Layout.AllocaSpace), Elem: t, Align: align}
	rc.allocas = append(rc.allocas, in)
	return in
}

// callOf builds a call to a library function, which it declares if need be.
func (rc *residual) callOf(name string, t *ir.Type, args ...ir.Value) *ir.Inst {
	g := rc.m.Declare(name, t)
	rc.objects.checkNameable(g)
	var callee ir.Value = g
	if rc.module.TypedPointers && !g.Content.Equal(t) {
		callee = &ir.Address{Typ: rc.module.PointerTo(t, g.Typ.AddrSpace), Base: g}
	}
	return &ir.Inst{Op: ir.OpCall, Typ: t.Elem, Elem: t, Args: append([]ir.Value{callee}, args...)}
}

// copyOf returns a copy of an instruction of the top frame, with its operands yet to be replaced.
func (rc *residual) copyOf(in *ir.Inst) *ir.Inst {
	c := *in
	c.Args, c.Targets, c.Block, c.InlinedAt = slices.Clone(in.Args), slices.Clone(in.Targets), nil, nil
	if in.Source != nil && in.Source.Debug != "" {
		frames := rc.m.Frames()
		for i := len(frames) - 2; i >= 0; i-- {
			c.InlinedAt = append(c.InlinedAt, frames[i].Inst())
		}
	}
	return &c
}

func (rc *residual) size() int { return len(rc.statements) + len(rc.allocas) }

// prune drops the optional instructions that nothing needs.
func (rc *residual) prune() {
	needed := map[*ir.Inst]bool{}
	var work []*ir.Inst
	for _, s := range rc.statements {
		if s.inst != nil && !s.optional {
			needed[s.inst], work = true, append(work, s.inst)
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, arg := range work[0].Args {
			if in, ok := arg.(*ir.Inst); ok && !needed[in] {
				needed[in], work = true, append(work, in)
			}
		}
	}
	rc.statements = slices.DeleteFunc(slices.Clone(rc.statements), func(s statement) bool { return s.optional && !needed[s.inst] })
	rc.allocas = slices.DeleteFunc(slices.Clone(rc.allocas), func(in *ir.Inst) bool { return !needed[in] })
}

// assemble returns the residual code as a body, or nil if it only returns.
func (rc *residual) assemble() *ir.Body {
	r := *rc
	if len(r.statements) > 2 { // more than a stage and a return
		r.prune()
	}
	if !slices.ContainsFunc(r.statements, func(s statement) bool { return s.inst != nil && (s.inst.Op != ir.OpRet || len(s.inst.Args) > 0) }) {
		return nil
	}
	body := &ir.Body{Params: rc.params}
	b := body.NewBlock()
	b.Insts = r.allocas
	var begun []*plan.Stage
	for _, s := range r.statements {
		switch {
		case s.stage != nil:
			begun = append(begun, s.stage)
		case s.label != nil:
			b, body.Blocks = s.label, append(body.Blocks, s.label)
		default:
			for _, stage := range begun {
				stage.First = s.inst
			}
			begun = nil
			b.Append(s.inst)
		}
	}
	body.Number()
	return body
}

func (rc *residual) ownStages() (stages []*plan.Stage) {
	for _, s := range rc.statements {
		if s.stage != nil {
			stages = append(stages, s.stage)
		}
	}
	return stages
}

// appendToLatest puts the code in hand, which has no branch and belongs to no constructor's own
// evaluation, at the end of the latest that was evaluated and is sure to run.
func (rc *residual) appendToLatest() {
	if len(rc.statements) == 0 {
		return
	}
	c := rc.latestEvaluated()
	if c.Residual == nil {
		c.Outcome, c.Residual = plan.Split, &ir.Body{}
		for _, t := range c.Func.Content.Fields {
			c.Residual.Params = append(c.Residual.Params, &ir.Param{Typ: t})
		}
		c.Residual.NewBlock().Append(&ir.Inst{Op: ir.OpRet, Typ: ir.Void})
	}
	var insts []*ir.Inst
	for _, s := range rc.statements {
		insts = append(insts, s.inst)
	}
	entry, last := c.Residual.Blocks[0], c.Residual.Blocks[len(c.Residual.Blocks)-1]
	for _, stage := range c.Stages {
		if stage.First == nil || stage.First == last.Terminator() {
			stage.First = insts[0]
		}
	}
	last.Insts = slices.Insert(last.Insts, len(last.Insts)-1, insts...)
	entry.Insts = slices.Concat(rc.allocas, entry.Insts)
	c.Residual.Number()
	c.Refusals = append(c.Refusals, rc.cause)
}

func (rc *residual) latestEvaluated() *plan.Constructor {
	for _, c := range slices.Backward(rc.plan.Constructors) {
		if c.Outcome != plan.Kept && (c.Key == nil || rc.options.Engine.WholeProgram) {
			return c
		}
	}
	giveUp(engine.Interposable, "no constructor that is sure to run could finish the data")
	return nil
}
