package partial

import (
	"bytes"
	"math"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// keepInst copies the present instruction into the residual code and moves past it.
func (e *evaluator) keepInst(f *engine.Frame, refusal *engine.Refusal) {
	in := f.Inst()
	if !isMovable(in) || in.Op == ir.OpAlloca {
		check(refusal)
	}
	if in.Op.IsCall() && e.dropsExitHandler(f, in) {
		clear(f.Result(in))
		e.m.Skip()
		return
	}
	e.report(refusal)
	if refusal.Reason != engine.ExitHandler {
		set(e, &e.hasKept, true)
	}
	isHarmless := refusal.Reason == engine.ExitHandler || e.calleeEffects(in).SetsUpStreams
	if e.raise(&e.unit.hasHandler, refusal.Reason == engine.ExitHandler); !isHarmless {
		e.noteKept()
	}
	e.hidesNumbers = e.hidesNumbers || computesFloats(in)
	var result provenance
	switch {
	case in.Op.IsCall():
		result = e.beforeCall(f, in)
	case in.Op.IsPure():
		result = e.beforePure(f, in)
	case in.Op != ir.OpFence:
		result = e.beforeAccess(f, in)
	}
	if synchronizes(in) || e.yields && in.Op.IsCall() && !isHarmless {
		e.letOthersRun()
		e.settle()
	}
	c := e.copyOf(in)
	for i, arg := range in.Args {
		if isLocal(arg) {
			c.Args[i] = e.input(arg.Type(), f.Operand(in, i))
		}
	}
	if in.Op == ir.OpInvoke { // nothing above catches, so its cleanups could never run
		c.Op, c.Targets = ir.OpCall, nil
	}
	e.emit(c)
	e.define(f.Result(in), c, result)
	if in.Op.IsCall() {
		if _, isKnown := e.effectsOf(directCallee(in), in); e.world && !isKnown {
			e.beginStage()
		}
		e.renewErrno()
	}
	e.m.Skip()
}

func isLocal(v ir.Value) bool {
	switch v.(type) {
	case *ir.Inst, *ir.Param:
		return true
	}
	return false
}

func (e *evaluator) beforePure(f *engine.Frame, in *ir.Inst) (result provenance) {
	for i := range in.Args {
		words := f.Operand(in, i)
		var objects []memory.Tag
		e.eachObject(words, func(tag memory.Tag) { objects = append(objects, tag) })
		isBase := i == 0 && (in.Op == ir.OpGEP || in.Op == ir.OpFreeze) && len(words) == 1 && len(objects) == 1
		switch {
		case in.Op == ir.OpICmp:
		case isBase:
			result.base = objects[0]
		default:
			e.escapeWords(words)
		}
		if in.Op != ir.OpICmp && (in.Op != ir.OpGEP || i == 0 || result.base == 0) {
			result.wild = result.wild || e.isWild(words)
		}
	}
	return result
}

func (e *evaluator) beforeAccess(f *engine.Frame, in *ir.Inst) provenance {
	address, t := f.Operand(in, engine.AddressOperand(in)), in.Typ
	for i, arg := range in.Args {
		if i != engine.AddressOperand(in) {
			if t = arg.Type(); e.mayHoldPointer(t) {
				e.storeEscapes(f.Operand(in, i))
			} else {
				e.escapeWords(f.Operand(in, i))
			}
		}
	}
	p, size, writes := address[0], e.m.Layout.StoreSize(t), in.Op != ir.OpLoad
	if writes {
		e.tellKeptAt(address)
	}
	isOwn := p.Kind() == memory.Pointer && e.isOpen(p.Tag) && p.Tag != e.m.Errno().Pointer().Tag
	switch {
	case in.Flags&ir.Volatile != 0 || writes && !isOwn:
		e.escapeWords(address)
	case isOwn && (in.Op == ir.OpStore || e.isPinned(p, size)):
	default:
		e.eachObject(address, e.read)
	}
	if writes && isOwn && e.isOpen(p.Tag) {
		e.pin(p, size)
	}
	e.throughPointer(address)
	isInROM := p.Kind() == memory.Plain && in.Typ.Kind == ir.PointerKind
	return provenance{wild: e.wildMemory || e.isWild(address) || isInROM}
}

func (e *evaluator) beforeCall(f *engine.Frame, in *ir.Inst) provenance {
	if in.CallAttrs().NoReturn || directCallee(in) != nil && directCallee(in).Attrs.NoReturn {
		check(&engine.Refusal{Reason: engine.NoReturn, Detail: e.cause.Detail, Stack: e.cause.Stack})
	}
	e.flushErrno()
	target := f.Operand(in, 0)
	callee := e.m.GlobalAt(target[0])
	effects, _ := e.effectsOf(callee, in)
	e.passArguments(f, in, effects)
	switch asm, isAsm := in.Callee().(*ir.InlineAsm); {
	case isAsm:
		e.runsAssembly(asm)
	case callee != nil && callee.Kind != ir.Variable:
		e.mayCall(callee, in)
	case e.isWild(target) || target[0].Kind() != memory.Runtime:
		e.exposeWorld()
	default:
		e.escapeWords(target)
	}
	e.settle()
	// A library function returns a pointer that it has loaded, as strsep does, only from what escapes to it.
	loadsPointers := effects.Args.Include(engine.Escapes) || !effects.Args.Include(engine.Reads, engine.Ignores)
	return provenance{wild: e.wildMemory && loadsPointers || e.world}
}

func (e *evaluator) passArguments(f *engine.Frame, in *ir.Inst, effects engine.Effects) {
	formatKeepsArgs := false
	for i := 1; i < len(in.Args); i++ {
		words, use := f.Operand(in, i), effects.Args.At(i-1)
		isPointer := in.Args[i].Type().Kind == ir.PointerKind
		if formatKeepsArgs || i > len(in.CallArgs()) {
			use = engine.Escapes
		}
		if use != engine.Ignores && use != engine.UsesAtExit && isPointer {
			e.throughPointer(words)
		}
		switch {
		case use == engine.Ignores:
		case use == engine.UsesAtExit:
			e.deferWords(words)
		case use == engine.ReadsDeep:
			e.readDeep(words)
		case in.ArgAttrs(i-1).ByVal != nil || use == engine.Escapes && isPointer && e.useOfParameter(in, i-1) <= reads:
			e.eachObject(words, e.read)
		case use == engine.Reads && !isPointer: // an address that is printed as a number can be read back
			e.escapeWords(words)
		case use == engine.Reads && (effects.CopiesPointers || directCallee(in) == nil):
			e.eachObject(words, e.read)
		case use == engine.Reads || use == engine.ReadsFormat && isPointer:
			e.eachObject(words, e.readText)
			formatKeepsArgs = use == engine.ReadsFormat && e.mayKeepArguments(words[0])
		default:
			e.tellKeptAt(words)
			if e.mayHoldPointer(in.Args[i].Type()) {
				e.storeEscapes(words)
			} else {
				e.escapeWords(words)
			}
		}
	}
}

// mayKeepArguments reports whether a printf format may write through an argument or print its address.
func (e *evaluator) mayKeepArguments(format engine.Value) bool {
	text, err := e.mem.ReadUntil(nil, format, 0, math.MaxUint64)
	for _, directive := range bytes.Split(text, []byte("%"))[1:] {
		if bytes.IndexAny(bytes.TrimLeft(directive, "-+ #0123456789.*$'hlLqjzt"), "np") == 0 {
			return true
		}
	}
	return err != nil
}
