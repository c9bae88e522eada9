package partial

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/flow"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A summary says what a piece of kept code does with the globals that it names.
type summary struct {
	calls     []*ir.Inst // direct calls and inline assembly
	reads     []*ir.Global
	defers    []*ir.Global
	escapes   []*ir.Global
	derefs    bool
	indirects bool
	unknown   bool // it has an instruction that may do anything
}

// A use is what an instruction does with one operand.
type use uint8

const (
	escapes use = iota
	reads       // only loads through it
	defers      // hands it to an exit handler
	ignores     // compares it, or passes it to something that does not look
)

// useOf classifies operand i of in, following the addresses computed from it.
func (e *evaluator) useOf(graph *flow.Graph, in *ir.Inst, i int) use {
	switch {
	case in.Op == ir.OpLoad && in.Flags&ir.Volatile == 0:
		return reads
	case in.Op == ir.OpICmp || in.Op == ir.OpLandingPad || engine.IsHint(in):
		return ignores
	case in.Op == ir.OpGEP && i == 0 || in.Op == ir.OpBitCast:
		for _, user := range graph.Users(in) {
			for k, arg := range user.Args {
				if arg == ir.Value(in) && (user.ID < in.ID || e.useOf(graph, user, k) != reads) {
					return escapes
				}
			}
		}
		return reads
	case in.Op.IsCall() && i > 0 && i <= len(in.CallArgs()):
		if effects, ok := e.effectsOf(directCallee(in), in); ok {
			switch letter(effects, i-1) {
			case 'r':
				if strings.ContainsRune(effects.Args[:min(i, len(effects.Args))], 'f') {
					return escapes
				}
				return reads
			case 'f', 'R':
				return reads
			case 'd':
				return defers
			case '-':
				return ignores
			}
		}
	}
	return escapes
}

func directCallee(in *ir.Inst) *ir.Global {
	g, _ := in.Callee().(*ir.Global)
	if g == nil || g.Kind == ir.Variable {
		return nil
	}
	return g
}

func letter(effects engine.Effects, arg int) byte {
	switch {
	case effects.Args == "":
		return 'e'
	case arg >= len(effects.Args) && strings.HasSuffix(effects.Args, "f"):
		return 'r'
	}
	return effects.Args[min(arg, len(effects.Args)-1)]
}

// effectsOf bounds what a call to a function outside the module does, or reports false.
func (e *evaluator) effectsOf(g *ir.Global, site *ir.Inst) (engine.Effects, bool) {
	if g == nil || e.isOwnCode(g) {
		return engine.Effects{}, false
	}
	if model := e.m.ModelOf(g, site); model != nil && model.Effects.Known {
		return model.Effects, true
	}
	bound := g.Attrs.Memory
	if site != nil {
		bound |= site.CallAttrs().Memory
	}
	if strings.HasPrefix(g.Name, "llvm.") { // a target's own may write the floating-point control word
		return engine.Effects{Known: true, Rounding: bound&ir.OnlyReads == 0 && !isPortableIntrinsic(g.Name)}, true
	}
	return engine.Effects{Known: true}, bound&ir.OnlyArgMem != 0 && bound&ir.OnlyReads != 0
}

// isOwnCode reports whether the effects of a call to g are those of its body in the module.
func (e *evaluator) isOwnCode(g *ir.Global) bool {
	model := e.m.ModelOf(g, nil)
	return g.Defined && g.Module == e.module && (model == nil || !model.Effects.Known)
}

// mayBeReplaced reports whether the linker or the loader may pick other code for a defined function.
func (e *evaluator) mayBeReplaced(g *ir.Global) bool {
	return !e.m.HasBody(g) && e.m.ModelOf(g, nil) == nil
}

func isPortableIntrinsic(name string) bool {
	return !slices.ContainsFunc([]string{"rounding", "fpenv", "fpmode", "mxcsr", "xrstor", "fpscr", "fpcr", "write_register", "mtfs", "setrnd", "sfpc"},
		func(part string) bool { return strings.Contains(name, part) })
}

func (e *evaluator) summarize(s *summary, graph *flow.Graph, in *ir.Inst) {
	if engine.IsHint(in) {
		return
	}
	switch in.Op {
	case ir.OpUnknown:
		s.unknown = s.unknown || !strings.HasPrefix(in.Detail, "catch") && !strings.HasPrefix(in.Detail, "cleanup")
	case ir.OpLoad, ir.OpStore, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		s.derefs = s.derefs || !isNamedAddress(in.Args[engine.AddressOperand(in)])
	case ir.OpCall, ir.OpInvoke:
		_, isAsm := in.Callee().(*ir.InlineAsm)
		if isAsm || directCallee(in) != nil {
			s.calls = append(s.calls, in)
		} else if _, isLocal := in.Callee().(*ir.Expr); !isLocal {
			s.indirects = true
		}
		s.derefs = s.derefs || slices.ContainsFunc(in.CallArgs(), func(v ir.Value) bool {
			return v.Type().Kind == ir.PointerKind && !isNamedAddress(v)
		})
	}
	for i, arg := range in.Args {
		if i == 0 && in.Op.IsCall() && directCallee(in) != nil {
			continue
		}
		ir.VisitGlobals(arg, func(g *ir.Global) {
			switch use := e.useOf(graph, in, i); {
			case use == reads && g.Kind == ir.Variable:
				s.reads = append(s.reads, g)
			case use == defers:
				s.defers = append(s.defers, g)
			case use != ignores:
				s.escapes = append(s.escapes, g)
			}
		})
	}
}

// isNamedAddress reports whether v plainly points into a global or a local.
func isNamedAddress(v ir.Value) bool {
	for range 32 {
		switch in := v.(type) {
		case *ir.Param:
			return false
		case *ir.Inst:
			if in.Op != ir.OpGEP && in.Op != ir.OpBitCast {
				return in.Op == ir.OpAlloca
			}
			v = in.Args[0]
		default:
			return true
		}
	}
	return false
}

func (e *evaluator) summaryOf(g *ir.Global) *summary {
	if s := e.summaries[g]; s != nil {
		return s
	}
	s := &summary{}
	if g.Kind != ir.Function {
		s.escapes = g.Refs()
	} else {
		body, err := g.Body()
		check(err)
		graph := flow.New(body)
		for _, b := range body.Blocks {
			for _, in := range b.Insts {
				e.summarize(s, graph, in)
			}
		}
	}
	e.summaries[g] = s
	return s
}

// mayCall accounts for kept code calling g, its arguments apart. site is the call, if there is one.
func (e *evaluator) mayCall(g *ir.Global, site *ir.Inst) {
	switch {
	case !e.isOwnCode(g):
		e.callsOutside(g, site)
	case g.Kind == ir.Alias && e.m.HasBody(g):
		for _, target := range g.Refs() {
			e.mayCall(target, site)
		}
	case !e.called[g]:
		put(e, e.called, g, true)
		if e.mayBeReplaced(g) {
			e.exposeWorld()
		}
		e.apply(e.summaryOf(g))
	}
}

// apply accounts for kept code that runs now.
func (e *evaluator) apply(s *summary) {
	e.noteHabits(s)
	for _, g := range s.escapes {
		e.tellKept(g)
		e.escapeGlobal(g)
	}
	for _, g := range s.reads {
		tag := e.m.Object(g).Pointer().Tag
		if e.read(tag); e.isOpen(tag) {
			e.watch(tag)
		}
	}
	for _, g := range s.defers {
		e.deferWords([]engine.Value{e.m.Object(g).Pointer()})
	}
	for _, in := range s.calls {
		if asm, ok := in.Callee().(*ir.InlineAsm); ok {
			e.runsAssembly(asm)
		} else {
			e.mayCall(directCallee(in), in)
		}
	}
}

func (e *evaluator) noteHabits(s *summary) {
	if s.derefs && !e.derefs {
		set(e, &e.derefs, true)
	}
	if s.indirects && !e.indirects {
		set(e, &e.indirects, true)
	}
	if s.unknown {
		e.exposeWorld()
	}
}

// mayCallBack accounts for a function that kept code can call at any time: all that it names escapes.
func (e *evaluator) mayCallBack(g *ir.Global, next func(memory.Tag)) {
	if !e.isOwnCode(g) {
		e.callsOutside(g, nil)
		return
	}
	if e.mayBeReplaced(g) {
		e.exposeWorld()
	}
	s := e.summaryOf(g)
	e.noteHabits(s)
	for _, ref := range slices.Concat(s.reads, s.defers, s.escapes) {
		next(e.m.Object(ref).Pointer().Tag)
	}
	for _, in := range s.calls {
		switch asm, isAsm := in.Callee().(*ir.InlineAsm); {
		case isAsm:
			e.runsAssembly(asm)
		case directCallee(in).Defined:
			next(e.m.Object(directCallee(in)).Pointer().Tag)
		default:
			e.callsOutside(directCallee(in), in)
		}
	}
}

func (e *evaluator) runsAssembly(asm *ir.InlineAsm) {
	if strings.TrimSpace(asm.Code) != "" {
		e.escapeNamedIn(asm.Code)
		e.exposeWorld()
	}
}

// callsOutside accounts for a call to a function that the module does not define, its arguments apart.
func (e *evaluator) callsOutside(g *ir.Global, site *ir.Inst) {
	effects, known := e.effectsOf(g, site)
	if !known {
		e.exposeWorld()
		return
	}
	env := e.m.Environment()
	e.m.SetEnvironment(engine.Environment{
		LocaleUnknown:   env.LocaleUnknown || effects.Locale,
		RoundingUnknown: env.RoundingUnknown || effects.Rounding,
		Threads:         env.Threads || effects.Threads,
	})
	if letter(effects, 0) != 'd' && !strings.HasPrefix(g.Name, "_ZNSt8ios_base4Init") {
		e.moveErrno()
	}
	if effects.Exits {
		e.exposeExit()
	}
	if !strings.HasPrefix(g.Name, "llvm.") {
		e.mayAllocate(strings.HasPrefix(g.Name, "_Z") && !strings.HasPrefix(g.Name, "_ZNSt8ios_base4Init"))
	}
}

// mayAllocate accounts for a library calling the allocator that the program supplies.
func (e *evaluator) mayAllocate(isCxx bool) {
	if e.allocators == nil {
		e.allocators = []*ir.Global{}
		for _, g := range e.module.Globals {
			if g.Defined && g.Kind != ir.Variable && !g.Linkage.IsLocal() && isAllocatorName(g.Name) {
				e.allocators = append(e.allocators, g)
			}
		}
	}
	for _, g := range e.allocators {
		if isCxx || !strings.HasPrefix(g.Name, "_Z") {
			e.mayCall(g, nil)
		}
	}
}

func isAllocatorName(name string) bool {
	switch name {
	case "malloc", "calloc", "realloc", "free", "aligned_alloc", "memalign", "posix_memalign", "_sbrk", "sbrk", "_write", "_read":
		return true
	}
	isOperator := len(name) > 4 && slices.Contains([]string{"_Znw", "_Zna", "_Zdl", "_Zda"}, name[:4])
	return isOperator && !strings.HasSuffix(name, "mPv") && !strings.HasSuffix(name, "PvS_") ||
		strings.Contains(name, "__rust_") && strings.HasSuffix(name, "alloc")
}
