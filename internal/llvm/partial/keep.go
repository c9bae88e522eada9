package partial

import (
	"bytes"
	"math"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/summary"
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
	e.reporter.report(refusal)
	if refusal.Reason != engine.ExitHandler {
		set(e.mem, &e.hasKept, true)
	}
	isHarmless := refusal.Reason == engine.ExitHandler || e.analysis.CalleeEffects(in).SetsUpStreams
	if e.raise(&e.unit.hasHandler, refusal.Reason == engine.ExitHandler); !isHarmless {
		e.units.noteKept()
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
	if summary.Synchronizes(in) || e.exposure.yields && in.Op.IsCall() && !isHarmless {
		e.outside.letRun()
		e.exposure.propagate()
	}
	c := e.code.copyOf(in)
	for i, arg := range in.Args {
		if isLocal(arg) {
			c.Args[i] = e.operands.input(arg.Type(), f.Operand(in, i))
		}
	}
	if in.Op == ir.OpInvoke { // nothing above catches, so its cleanups could never run
		c.Op, c.Targets = ir.OpCall, nil
	}
	e.code.emit(c)
	e.operands.define(f.Result(in), c, result)
	if in.Op.IsCall() {
		if _, isKnown := e.analysis.EffectsOf(in.DirectCallee(), in); e.exposure.ranUnknownCode && !isKnown {
			e.objects.beginStage()
		}
		e.publisher.renewErrno()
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
		e.operands.eachObject(words, func(tag memory.Tag) { objects = append(objects, tag) })
		isBase := i == 0 && (in.Op == ir.OpGEP || in.Op == ir.OpFreeze) && len(words) == 1 && len(objects) == 1
		switch {
		case in.Op == ir.OpICmp:
		case isBase:
			result.base = objects[0]
		default:
			e.exposure.escapeWords(words)
		}
		if in.Op != ir.OpICmp && (in.Op != ir.OpGEP || i == 0 || result.base == 0) {
			result.isForeign = result.isForeign || e.operands.mayBeForeign(words)
		}
	}
	return result
}

func (e *evaluator) beforeAccess(f *engine.Frame, in *ir.Inst) provenance {
	address, t := f.Operand(in, engine.AddressOperand(in)), in.Typ
	for i, arg := range in.Args {
		if i != engine.AddressOperand(in) {
			if t = arg.Type(); e.mayHoldPointer(t) {
				e.exposure.storeEscapes(f.Operand(in, i))
			} else {
				e.exposure.escapeWords(f.Operand(in, i))
			}
		}
	}
	p, size, writes := address[0], e.m.Layout.StoreSize(t), in.Op != ir.OpLoad
	if writes {
		e.reporter.recordKeptAt(address)
	}
	var base memory.Tag
	isOwn := p.Kind() == memory.Pointer && e.objects.isOpen(p.Tag) && p.Tag != e.m.Errno().Pointer().Tag
	switch {
	case in.Flags&ir.Volatile != 0 || writes && !isOwn:
		e.exposure.escapeWords(address)
	case isOwn && in.Op == ir.OpStore:
	case isOwn && e.publisher.isPinned(p, size):
		if e.exposure.holdsOneOf(span{start: p.Bits, end: p.Bits + size}, e.objects.of(p.Tag).ownAddresses) {
			base = p.Tag
		}
	case e.exposure.touch(address, summary.Footprint{{Size: size, Kind: summary.Load}}):
	default:
		e.operands.eachObject(address, e.exposure.read)
	}
	if writes && isOwn && e.objects.isOpen(p.Tag) {
		e.publisher.pin(p, size)
	}
	e.exposure.throughPointer(address)
	isInROM := p.Kind() == memory.Plain && in.Typ.Kind == ir.PointerKind
	return provenance{base: base, isForeign: e.exposure.holdsForeignPointers || e.operands.mayBeForeign(address) || isInROM}
}

func (e *evaluator) beforeCall(f *engine.Frame, in *ir.Inst) provenance {
	if in.CallAttrs().NoReturn || in.DirectCallee() != nil && in.DirectCallee().Attrs.NoReturn {
		check(&engine.Refusal{Reason: engine.NoReturn, Detail: e.cause.Detail, Stack: e.cause.Stack})
	}
	e.publisher.flushErrno()
	target := f.Operand(in, 0)
	callee := e.m.GlobalAt(target[0])
	effects, _ := e.analysis.EffectsOf(callee, in)
	base := e.passArguments(f, in, effects)
	switch asm, isAsm := in.Callee().(*ir.InlineAsm); {
	case isAsm:
		e.exposure.runsAssembly(asm)
	case callee != nil && callee.Kind != ir.Variable:
		e.exposure.mayCall(callee, in)
	case e.operands.mayBeForeign(target) || target[0].Kind() != memory.Runtime:
		e.exposure.runUnknownCode()
	default:
		e.exposure.callThroughPointer(summary.PointerCallOf(in))
		e.exposure.escapeWords(target)
	}
	e.exposure.propagate()
	// A library function returns a pointer that it has loaded, as strsep does, only from what escapes to it.
	loadsPointers := effects.Args.Include(engine.Escapes) || !effects.Args.Include(engine.Reads, engine.Ignores)
	return provenance{base: base, isForeign: e.exposure.holdsForeignPointers && loadsPointers || e.exposure.ranUnknownCode}
}

// passArguments accounts for what a kept call does with its arguments. It returns the object that
// the result may point into although it has not escaped, if there is one.
func (e *evaluator) passArguments(f *engine.Frame, in *ir.Inst, effects engine.Effects) (base memory.Tag) {
	formatKeepsArgs := false
	for i := 1; i < len(in.Args); i++ {
		words, use := f.Operand(in, i), effects.Args.At(i-1)
		isPointer := in.Args[i].Type().Kind == ir.PointerKind
		if formatKeepsArgs || i > len(in.CallArgs()) {
			use = engine.Escapes
		}
		if use != engine.Ignores && use != engine.UsesAtExit && isPointer {
			e.exposure.throughPointer(words)
		}
		switch {
		case use == engine.Ignores:
		case use == engine.UsesAtExit:
			e.exposure.deferWords(words)
		case isPointer && i <= len(in.CallArgs()) && e.passFields(f, in, i-1):
			if e.analysis.MayReturn(in, i-1) {
				base = words[0].Tag
			}
		case use == engine.ReadsDeep:
			e.exposure.readDeep(words)
		case in.ArgAttrs(i-1).ByVal != nil || use == engine.Escapes && isPointer && e.analysis.UseOfParameter(in, i-1) <= summary.Reads:
			e.operands.eachObject(words, e.exposure.read)
		case use == engine.Reads && !isPointer: // an address that is printed as a number can be read back
			e.exposure.escapeWords(words)
		case use == engine.Reads && (effects.CopiesPointers || in.DirectCallee() == nil):
			e.operands.eachObject(words, e.exposure.read)
		case use == engine.Reads || use == engine.ReadsFormat && isPointer:
			e.operands.eachObject(words, e.exposure.readText)
			formatKeepsArgs = use == engine.ReadsFormat && e.mayKeepArguments(words[0])
		default:
			e.reporter.recordKeptAt(words)
			if e.mayHoldPointer(in.Args[i].Type()) {
				e.exposure.storeEscapes(words)
			} else {
				e.exposure.escapeWords(words)
			}
		}
	}
	return base
}

// passFields gives a kept call only the fields that it uses of an argument, and reports whether it could.
func (e *evaluator) passFields(f *engine.Frame, in *ir.Inst, arg int) bool {
	words := f.Operand(in, arg+1)
	if !e.exposure.isDivisible(words[0]) {
		return false
	}
	footprint, isKnown := e.analysis.FootprintOfArgument(in, arg, func(v ir.Value) (uint64, bool) {
		count := f.Operand(in, slices.Index(in.Args, v))[0]
		return count.Bits, count.Kind() == memory.Plain
	})
	return isKnown && e.exposure.touch(words, footprint)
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
