package neverfreed

import (
	"regexp"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
)

// A trace follows pointers from one function that names a group, to prove that it only reads the group.
// Unlike a [flow] it tells fields apart, and each call from the others, since C++ hands its pointers
// through iterators and through small functions that other containers share. It too ignores control flow.
type trace struct {
	*reading
	locals  []*object
	changed bool
	// settled says that the calls worth entering are known, so that the others count as unknown code.
	settled bool
	verdict verdict
}

// A verdict says what some code may do with a group. The later ones are worse.
type verdict uint8

const (
	onlyReads verdict = iota
	handsOut          // it returns a pointer into the group, or stores one where a caller may know
	mayWrite
)

// An activation is a function as one chain of calls reaches it.
type activation struct {
	function *ir.Global // nil for residual code
	body     *ir.Body
	caller   *activation
	values   map[ir.Value]*holds
	callees  map[*ir.Inst]*activation
	result   holds
}

func newActivation(function *ir.Global, body *ir.Body, caller *activation) *activation {
	return &activation{function: function, body: body, caller: caller, values: map[ir.Value]*holds{}, callees: map[*ir.Inst]*activation{}}
}

// follow judges one function, whoever calls it.
func (r *reading) follow(c *code) verdict {
	t, root := &trace{reading: r}, newActivation(c.function, c.body, nil)
	for _, param := range c.body.Params {
		t.set(root, param, anythingElse)
	}
	for _, t.settled = range []bool{false, true} {
		for t.changed = true; t.changed && t.verdict != mayWrite; {
			t.changed = false
			t.run(root)
			t.leak(root.result, handsOut)
			t.leakContents()
		}
	}
	return t.verdict
}

func (t *trace) run(a *activation) {
	for _, b := range a.body.Blocks {
		for _, in := range b.Insts {
			if t.spend(1); t.verdict == mayWrite {
				return
			}
			t.step(a, in)
		}
	}
}

func (t *trace) spend(steps int) {
	if t.steps += steps; t.steps > t.limit {
		t.verdict = mayWrite
	}
}

func (t *trace) step(a *activation, in *ir.Inst) {
	switch {
	case in.Op == ir.OpBr, in.Op == ir.OpSwitch:
	case in.Op.IsPure(), in.Op == ir.OpPhi:
		t.set(a, in, t.compute(a, in))
	case in.Op == ir.OpAlloca:
		if a.values[in] == nil {
			t.locals = append(t.locals, &object{})
			t.set(a, in, holds{pointers: []pointer{{object: t.locals[len(t.locals)-1]}}})
		}
	case in.Op == ir.OpLoad:
		address := t.operand(a, in.Args[0])
		if engine.IsAtomic(in) && slices.ContainsFunc(address.pointers, pointer.isInGroup) {
			t.verdict = mayWrite // a target may do it by compare-and-swap, which faults on read-only memory
		}
		t.set(a, in, t.load(address, t.spanOf(in.Typ)))
	case in.Op == ir.OpStore:
		t.store(t.operand(a, in.Args[1]), t.spanOf(in.Args[0].Type()), t.operand(a, in.Args[0]))
	case in.Op == ir.OpRet && len(in.Args) > 0:
		t.widen(&a.result, t.operand(a, in.Args[0]))
	case in.Op.IsCall():
		t.call(a, in)
	case in.Op == ir.OpUnknown: // its operands may not all be listed
		t.verdict = mayWrite
	default:
		t.giveAway(a, in)
	}
}

func (t *trace) spanOf(typ *ir.Type) span { return span{size: int64(t.module.Layout.StoreSize(typ))} }

func (t *trace) widen(h *holds, more holds) { t.changed = h.add(more) || t.changed }

func (t *trace) set(a *activation, v ir.Value, h holds) {
	if a.values[v] == nil {
		a.values[v] = &holds{}
	}
	t.widen(a.values[v], h)
}

func (t *trace) operand(a *activation, v ir.Value) holds {
	switch v := v.(type) {
	case *ir.Inst, *ir.Param:
		if h := a.values[v]; h != nil {
			return *h
		}
		return holds{}
	case *ir.Global:
		if o := t.objects[v]; o != nil {
			return holds{pointers: []pointer{{object: o}}}
		}
		return anythingElse
	case *ir.Address:
		return t.operand(a, v.Base).plus(place{offset: v.Offset})
	case *ir.Expr:
		return t.compute(a, v.Inst)
	}
	h := anythingElse
	ir.VisitGlobals(v, func(g *ir.Global) { h.add(t.operand(a, g).plus(anyPlace)) })
	return h
}

// compute returns what a pure instruction or a phi may give.
func (t *trace) compute(a *activation, in *ir.Inst) (h holds) {
	args, distance := in.Args, place{}
	switch in.Op {
	case ir.OpICmp, ir.OpFCmp:
		return anythingElse
	case ir.OpGEP:
		h = t.operand(a, args[0]).plus(t.distanceOf(in))
		for _, index := range args[1:] {
			h.add(holds{pointers: t.operand(a, index).plus(anyPlace).pointers})
		}
		return h
	case ir.OpSelect:
		args = args[1:]
	case ir.OpPhi, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpBitCast, ir.OpFreeze, ir.OpExtractValue, ir.OpInsertValue:
	default:
		if in.Op == ir.OpSub && isLength(t.operand(a, args[0]), t.operand(a, args[1])) {
			return anythingElse
		}
		h, distance = anythingElse, anyPlace
	}
	for _, arg := range args {
		h.add(t.operand(a, arg).plus(distance))
	}
	if distance == anyPlace && slices.ContainsFunc(h.pointers, pointer.isInGroup) {
		h.add(t.anywhere) // it may have added the distance between two blocks
	}
	return h
}

// isLength reports whether end - start can only be a distance within the group or within one local, as far as is known yet.
func isLength(end, start holds) bool {
	both := holds{}
	both.add(end)
	both.add(start)
	isLocal := func(p pointer) bool { return !p.inGroup }
	return !both.other && (len(both.pointers) <= 1 || !slices.ContainsFunc(both.pointers, isLocal))
}

// distanceOf returns how far a getelementptr may move its base.
func (t *trace) distanceOf(gep *ir.Inst) (distance place) {
	layout, typ := t.module.Layout, ir.ArrayOf(0, gep.Elem)
	for _, index := range gep.Args[1:] {
		n, isConstant := index.(*ir.Scalar)
		switch {
		case typ.Kind == ir.StructKind && isConstant:
			distance, typ = distance.plus(place{offset: int64(layout.Offset(typ, int(n.Int64())))}), typ.Fields[n.Int64()]
		case typ.Kind != ir.ArrayKind:
			return anyPlace
		case isConstant:
			distance, typ = distance.plus(place{offset: n.Int64() * int64(layout.Size(typ.Elem))}), typ.Elem
		default:
			distance, typ = distance.plus(place{stride: int64(layout.Size(typ.Elem))}), typ.Elem
		}
	}
	return distance
}

// load returns what may lie in a span that is measured from an address.
func (t *trace) load(address holds, s span) holds {
	h := holds{other: address.other}
	for _, p := range address.pointers {
		t.spend(len(p.cells) / 8)
		h.add(p.load(span{p.plus(s.place), s.size}))
	}
	return h
}

func (t *trace) store(address holds, s span, value holds) {
	if address.other {
		t.leak(value, handsOut)
	}
	for _, p := range address.pointers {
		if p.inGroup {
			t.verdict = mayWrite
			return
		}
		t.widen(&p.cellAt(span{p.plus(s.place), s.size}).holds, value)
	}
}

// leak accounts for a value that goes where it is not followed.
func (t *trace) leak(h holds, ifInGroup verdict) {
	for _, p := range h.pointers {
		if p.inGroup {
			t.verdict = max(t.verdict, ifInGroup)
		} else if !p.isLeaked {
			p.isLeaked, t.changed = true, true
		}
	}
}

func (t *trace) leakContents() {
	for _, o := range t.locals {
		for i := 0; o.isLeaked && i < len(o.cells); i++ {
			t.leak(o.cells[i].holds, mayWrite)
		}
	}
}

// giveAway accounts for an instruction that may do anything with its operands.
func (t *trace) giveAway(a *activation, in *ir.Inst) {
	for _, arg := range in.Args {
		t.leak(t.operand(a, arg), mayWrite)
	}
	t.set(a, in, anythingElse)
}

func (t *trace) call(a *activation, in *ir.Inst) {
	callee := in.DirectCallee()
	switch {
	case engine.IsHint(in):
		t.set(a, in, anythingElse)
	case callee != nil && !callee.Defined && len(in.CallArgs()) == len(in.Args)-1 && t.callLibrary(a, in):
	case a.callees[in] != nil || t.enter(a, in):
		t.runCallee(a, in)
	case t.settled:
		t.giveAway(a, in)
	}
}

// enter starts to follow a call, if it may have to do with the group and its code is known.
func (t *trace) enter(a *activation, in *ir.Inst) bool {
	callee := in.DirectCallee()
	if callee == nil || callee.Kind != ir.Function || !callee.Defined || callee.IsInterposable() || callee.Attrs.Naked || t.rewritten[callee] ||
		!isPlainCall(in, callee) {
		return false
	}
	if !t.handsOut[callee] && !slices.ContainsFunc(in.CallArgs(), func(arg ir.Value) bool { return t.operand(a, arg).leadsToGroup() }) {
		return false
	}
	for active := a; active != nil; active = active.caller {
		if active.function == callee {
			a.callees[in] = active
			return true
		}
	}
	body, err := callee.Body()
	if err == nil { // if not, it counts as unknown code
		a.callees[in] = newActivation(callee, body, a)
	}
	return err == nil
}

func (t *trace) runCallee(a *activation, in *ir.Inst) {
	callee := a.callees[in]
	for i, arg := range in.CallArgs() {
		t.set(callee, callee.body.Params[i], t.operand(a, arg))
	}
	if callee.caller == a { // or else the call is recursive
		t.run(callee)
	}
	t.set(a, in, callee.result)
}

// callLibrary follows a call to a declared function, and reports whether enough is known of that.
func (t *trace) callLibrary(a *activation, in *ir.Inst) bool {
	name, args := calleeName(in), in.CallArgs()
	model := t.config.Models(in.DirectCallee())
	switch {
	case strings.HasPrefix(name, "llvm.mem") && len(args) < 3: // not valid IR
		return false
	case strings.HasPrefix(name, "llvm.memcpy."), strings.HasPrefix(name, "llvm.memmove."):
		t.copy(t.operand(a, args[0]), t.operand(a, args[1]), args[2])
	case strings.HasPrefix(name, "llvm.memset."):
		s := span{anyPlace, 1}
		if size, ok := args[2].(*ir.Scalar); ok {
			s = span{size: size.Int64()}
		}
		t.store(t.operand(a, args[0]), s, t.operand(a, args[1]))
	case model != nil && model.Effects.Links > 0 && len(args) == 1:
		t.walk(a, in, int64(model.Effects.Links))
	case model != nil && model.Effects.Inspects:
		t.inspect(a, in, model.Effects.Args)
	default:
		return false
	}
	return true
}

// copy goes word by word if it can, which keeps the fields of a small struct apart.
func (t *trace) copy(to, from holds, length ir.Value) {
	const mostWords = 32
	word := int64(t.module.Layout.PointerSize())
	size, isConstant := length.(*ir.Scalar)
	if !isConstant || size.Int64() < 0 || size.Int64() > mostWords*word {
		t.store(to, span{anyPlace, 1}, t.load(from, span{anyPlace, 1}))
		return
	}
	for at := int64(0); at < size.Int64(); at += word {
		s := span{place{offset: at}, min(word, size.Int64()-at)}
		t.store(to, s, t.load(from, s))
	}
}

// walk takes one more step along the links of a node. Later rounds take the rest.
func (t *trace) walk(a *activation, in *ir.Inst, links int64) {
	word := int64(t.module.Layout.PointerSize())
	t.set(a, in, t.operand(a, in.CallArgs()[0]))
	for i := range links {
		t.set(a, in, t.load(t.operand(a, in), span{place{offset: i * word}, word}))
	}
}

// inspect follows a call that measures, compares or prints those arguments that do not escape.
func (t *trace) inspect(a *activation, in *ir.Inst, uses engine.Uses) {
	for i, arg := range in.CallArgs() {
		switch h, use := t.operand(a, arg), uses.At(i); {
		case use == engine.Escapes, use == engine.Writes, arg.Type().Kind != ir.PointerKind, uses.IsFormatted(i) && !printsOnlyText(in, uses):
			t.leak(h, mayWrite)
		case uses.Include(engine.Escapes) && !uses.Include(engine.ReadsFormat): // bytes that go to a stream may be read back
			t.leak(t.load(h, span{anyPlace, 1}), mayWrite)
		}
	}
	t.set(a, in, anythingElse)
}

// printsOnlyText reports whether a call's format is a constant without %n or %p.
func printsOnlyText(call *ir.Inst, uses engine.Uses) bool {
	format := startup.BaseOf(call.CallArgs()[slices.Index(uses, engine.ReadsFormat)])
	if format == nil || !format.Constant || !format.Defined || format.IsInterposable() {
		return false
	}
	init, _ := format.Init() // nil if it cannot be read
	text, ok := init.(*ir.Data)
	return ok && !writingDirective.Match(text.Bytes)
}

var writingDirective = regexp.MustCompile(`%[-+ #0-9.*$'hlLqjzt]*[np]`)
