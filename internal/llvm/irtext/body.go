package irtext

import (
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A bodyParser reads one function's code.
type bodyParser struct {
	*parser
	function *ir.Global
	body     *ir.Body
	locals   map[string]*local // by symbol key
	forward  []*local          // those that were used before their definition
	nextSlot int
	inst     *ir.Inst // being read
	textAt   int      // where its Source.Text starts
}

// A local is a named or numbered value or block.
type local struct {
	value    ir.Value
	block    *ir.Block
	defined  bool
	firstUse int
}

// unknownType is the result of an unknown instruction until a use shows its real type.
var unknownType = opaqueType("unknown")

func readBody(f *File, g *ir.Global) *bodyParser {
	e := f.entities[g.Index]
	p := &bodyParser{parser: f.parserAt(e.params), function: g, body: &ir.Body{}, locals: map[string]*local{}}
	signature := ir.FuncOf(nil)
	p.parameters(signature, func(attrs ir.ParamAttrs) {
		param := &ir.Param{Typ: signature.Fields[len(signature.Fields)-1], Attrs: attrs}
		p.body.Params = append(p.body.Params, param)
		start := p.start
		p.define(start, p.resultName(p.optionalName())).value = param
	})
	p.seek(e.value.Start + 1)
	p.inBody = true
	for p.block(); p.kind != '}' && !p.isWord("uselistorder"); {
		p.block()
	}
	for _, l := range p.forward {
		if !l.defined {
			p.seek(l.firstUse)
			p.fail("%s is not defined", p.token())
		}
	}
	p.body.Number()
	p.checkFlow()
	return p
}

func (p *bodyParser) optionalName() string {
	if p.kind != localName {
		return ""
	}
	return symbolKey(p.take()[1:])
}

// resultName returns key, or the next slot number if key is empty.
func (p *bodyParser) resultName(key string) string {
	if key == "" {
		return strconv.Itoa(p.nextSlot)
	}
	return key
}

func (p *bodyParser) define(offset int, key string) *local {
	if n, ok := slotNumber(key); ok {
		p.nextSlot = max(p.nextSlot, n+1)
	}
	l := p.locals[key]
	switch {
	case l == nil:
		l = &local{}
		p.locals[key] = l
	case l.defined:
		p.failAt(offset, "%%%s is defined twice", key)
	}
	l.defined = true
	return l
}

// use returns the local that the current token names, which may be defined later.
func (p *bodyParser) use() *local {
	if p.kind != localName {
		p.unexpected("a local name")
	}
	key := symbolKey(p.token()[1:])
	l := p.locals[key]
	if l == nil {
		l = &local{firstUse: p.start}
		p.locals[key] = l
		p.forward = append(p.forward, l)
	}
	return l
}

func (p *bodyParser) localValue(t *ir.Type) ir.Value {
	l := p.use()
	if l.block != nil {
		p.fail("%s is a label, not a value", p.token())
	}
	if l.value == nil {
		l.value = &ir.Inst{Typ: t} // the definition fills it in
	}
	if in, ok := l.value.(*ir.Inst); ok && in.Typ == unknownType {
		in.Typ = t
	}
	if t != unknownType {
		p.checkType(p.start, l.value.Type(), t)
	}
	p.next()
	return l.value
}

// target reads a block's name as the instruction's next target.
func (p *bodyParser) target() {
	l := p.use()
	if l.value != nil {
		p.fail("%s is a value, not a label", p.token())
	}
	if l.block == nil {
		l.block = &ir.Block{}
	}
	in := p.inst
	in.Targets = append(in.Targets, l.block)
	in.Source.Targets = append(in.Source.Targets, ir.Span{Start: p.start - p.textAt, End: p.end - p.textAt})
	p.next()
}

func (p *bodyParser) labelTarget() {
	p.expectWord("label")
	p.target()
}

func (p *bodyParser) block() {
	start, key := p.start, p.resultName("")
	if p.kind == label {
		name := p.take()
		key = symbolKey(name[:len(name)-1])
	}
	l := p.define(start, key)
	if l.value != nil {
		p.failAt(l.firstUse, "%%%s is a label, not a value", key)
	}
	if l.block == nil {
		l.block = &ir.Block{}
	}
	b := l.block
	b.Name, _ = decodeName(key)
	p.body.Blocks = append(p.body.Blocks, b)
	for {
		in := p.statement()
		if in == nil {
			continue
		}
		b.Insts = append(b.Insts, in)
		if in.Op.IsTerminator() || in.Op == ir.OpUnknown && (len(in.Targets) > 0 || p.endsBlock(in)) {
			return
		}
	}
}

// endsBlock reports whether an unknown instruction without targets is a terminator.
func (p *bodyParser) endsBlock(in *ir.Inst) bool {
	return in.Detail == "cleanupret" || p.kind == label || p.kind == '}'
}

// statement reads an instruction with its name and attachments. It returns nil for debug information.
func (p *bodyParser) statement() *ir.Inst {
	if p.accept(recordName) {
		p.requireGroup('(')
		return nil
	}
	start := p.start
	key := p.optionalName()
	if key != "" {
		p.expect('=')
	}
	in := p.instructionOrUnknown(key != "")
	in.Source.Offset, in.Source.Text = start, p.text[p.textAt:p.last]
	for p.accept(',') {
		if kind, operand := p.attachment(); kind == "!dbg" {
			in.Source.Debug = p.file.slice(operand)
		}
	}
	switch {
	case in.Typ.Kind != ir.VoidKind:
		return p.defineResult(start, p.resultName(key), in)
	case key != "":
		p.failAt(start, "%s has no result to name", in.Op)
	case in.Op == ir.OpCall && isDebugIntrinsic(in.Callee()):
		return nil
	}
	return in
}

func (p *bodyParser) defineResult(offset int, key string, in *ir.Inst) *ir.Inst {
	l := p.define(offset, key)
	if l.block != nil {
		p.failAt(l.firstUse, "this names a value, not a label")
	}
	early, ok := l.value.(*ir.Inst)
	if !ok {
		l.value = in
		return in
	}
	if in.Typ == unknownType {
		in.Typ = early.Typ
	} else if early.Typ != unknownType {
		p.checkType(l.firstUse, in.Typ, early.Typ)
	}
	*early = *in
	return early
}

// checkFlow verifies the phis against the branches, and that definitions dominate their uses.
func (p *bodyParser) checkFlow() {
	blocks := p.body.Blocks
	preds := make([][]int, len(blocks))
	for _, b := range blocks {
		for _, next := range b.Successors() {
			if next.Index == 0 {
				p.failAt(b.Terminator().Source.Offset, "the entry block cannot be branched to")
			}
			preds[next.Index] = append(preds[next.Index], b.Index)
		}
	}
	var incoming []int
	for _, b := range blocks {
		for i, in := range b.Insts {
			if in.Op != ir.OpPhi {
				continue
			}
			if i > 0 && b.Insts[i-1].Op != ir.OpPhi && b.Insts[i-1].Op != ir.OpUnknown {
				p.failAt(in.Source.Offset, "a phi must be at the start of its block")
			}
			incoming = incoming[:0]
			for _, from := range in.Targets {
				incoming = append(incoming, from.Index)
			}
			if slices.Sort(incoming); !slices.Equal(incoming, preds[b.Index]) {
				p.failAt(in.Source.Offset, "a phi needs one value for each branch to its block")
			}
		}
	}
	p.checkDominance()
}

func (p *bodyParser) checkDominance() {
	tree := cfg.New(p.body).Dominators()
	for _, b := range p.body.Blocks {
		for _, in := range b.Insts {
			for i, arg := range in.Args {
				def, ok := arg.(*ir.Inst)
				if !ok || in.Op == ir.OpUnknown {
					continue
				}
				user := in
				if in.Op == ir.OpPhi {
					user = in.Targets[i].Terminator()
				}
				tooLate := def.Block == user.Block && def.ID >= user.ID && in.Op != ir.OpPhi
				if tree.Reachable(user.Block.Index) && (tooLate || !tree.Dominates(def.Block.Index, user.Block.Index)) {
					span := in.Source.Args[i]
					p.failAt(in.Source.Offset, "%s is not defined on every path to this use", in.Source.Text[span.Start:span.End])
				}
			}
		}
	}
}
