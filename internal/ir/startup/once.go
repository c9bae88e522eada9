package startup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
)

// A Once is a call that hands a library a flag, and a routine to run if it is the first to do so.
// Finding it only suggests what is worth computing: the routine's result is used where run time
// finds the same inputs, so it does not matter if the library does something else.
type Once struct {
	Runner      *ir.Global // the library's function
	FlagOffset  uint64     // in the first use's variable
	EndsAllOnes bool       // the flag does, as in libc++

	Start *ir.Inst // where the routine's work begins
	Stop  *ir.Inst // if the routine is part of the runner, the call with which that announces its end

	// OwnsClosure says that no other code can reach what the routine changes in its closure, as in Rust.
	OwnsClosure bool

	// Inputs are the routine's parameters, and Args what it is likely to find in them.
	Inputs []ir.Value
	Args   []Sketch
	// Callable is the thread's variable through which libstdc++ passes Closure, or nil.
	Callable *ir.Global
	Closure  Sketch
}

// IsRoutineOf reports whether a call of a runner, which is handed some globals, would run this routine.
func (use *FirstUse) IsRoutineOf(runner *ir.Global, handed []*ir.Global) bool {
	if isInlineRunner(runner) {
		return runner == use.Once.Runner
	}
	return slices.ContainsFunc(handed, func(g *ir.Global) bool { return g == use.Func || closureCode(g) == use.Func })
}

// Closures returns the sketches of the locals that a call of the runner hands over.
func (once *Once) Closures() []Sketch {
	args := once.Args
	if once.Stop == nil { // the runner makes any others
		args = args[:min(len(args), 1)]
	}
	return slices.DeleteFunc(append(slices.Clone(args), once.Closure), func(s Sketch) bool { return s.Local == nil })
}

// IsLibraryCallOnce reports whether g is libstdc++'s std::call_once, which on an exception only clears the thread's variables.
func IsLibraryCallOnce(g *ir.Global) bool { return strings.HasPrefix(g.Name, "_ZSt9call_onceI") }

// libstdc++ runs std::call_once as pthread_once of a proxy, which finds the rest in the thread's variables.
const (
	onceProxy    = "__once_proxy"
	onceCall     = "_ZSt11__once_call"
	onceCallable = "_ZSt15__once_callable"
)

// PassesRoutine reports whether g is one of those variables.
func PassesRoutine(g *ir.Global) bool { return g.Name == onceCall || g.Name == onceCallable }

// isPlainRunner reports whether g takes a flag and a function without parameters.
func isPlainRunner(g *ir.Global) bool {
	return slices.Contains([]string{"pthread_once", "call_once", "__pthread_once", "__gthrw_pthread_once"}, g.Name)
}

// isLibcxxRunner reports whether g is libc++'s, which takes a flag, an argument and a function.
func isLibcxxRunner(g *ir.Global) bool {
	return strings.HasPrefix(g.Name, "_ZNSt") && strings.HasSuffix(g.Name, "11__call_onceERVmPvPFvS2_E")
}

// closureCode returns the function of a table that Rust has made for a `dyn FnMut`, or nil. The
// standard library's Once and the crates that stand in for it all take their routines in this form.
func closureCode(g *ir.Global) *ir.Global {
	const words = 5 // drop, size, alignment, call_once, call_mut
	if g == nil || !g.Constant || g.Content.Kind != ir.StructKind || !slices.ContainsFunc(g.Refs(), isClosureShim) ||
		g.Module.Layout.Size(g.Content) != words*g.Module.Layout.PointerSize() {
		return nil
	}
	init, err := g.Init()
	if err != nil {
		return nil
	}
	members := ir.Elements(init)
	return Strip(members[len(members)-1])
}

func isClosureShim(g *ir.Global) bool {
	return g.Kind != ir.Variable && strings.Contains(g.Name, "FnOnce") && strings.Contains(g.Name, "call_once")
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// A onceFinder sketches the functions that call a runner. Where one of them is given the flag or the
// routine by its caller, it sketches the callers.
type onceFinder struct {
	sketcher
	skip    func(*ir.Global) bool
	relays  map[*ir.Global]bool // the functions that pass their parameters on to a runner
	runners map[*ir.Global]bool // the answers of claimsFlag
	found   map[onceKey]*FirstUse
	uses    []*FirstUse
	isRelay bool // the function in hand is one
	fuel    int  // instructions left to sketch in its callees
}

type onceKey struct {
	variable, routine *ir.Global
	offset            uint64
}

// onces finds the routines whose flags are in the module's variables.
func onces(m *ir.Module, skip func(*ir.Global) bool) []*FirstUse {
	const maxRelays, fuel = 10, 1 << 18
	o := &onceFinder{skip: skip, runners: map[*ir.Global]bool{}, relays: map[*ir.Global]bool{}, found: map[onceKey]*FirstUse{}}
	o.sketcher = sketcher{layout: m.Layout, onCall: o.onCall}
	leads := map[*ir.Global]bool{}
	for _, g := range m.Globals {
		if isPlainRunner(g) || isLibcxxRunner(g) || isInlineRunner(g) || closureCode(g) != nil {
			leads[g] = true
		}
	}
	for round := 0; round < maxRelays && len(leads) > 0; round++ {
		next := map[*ir.Global]bool{}
		for _, g := range m.Globals {
			if g.Kind != ir.Function || !slices.ContainsFunc(g.Refs(), func(ref *ir.Global) bool { return leads[ref] }) {
				continue
			}
			if body, err := g.Body(); err == nil {
				o.threadLocals, o.isRelay, o.fuel = map[*ir.Global]*Local{}, false, fuel
				if o.run(body, nil, 0); o.isRelay && len(body.Params) > 0 && !o.relays[g] {
					o.relays[g], next[g] = true, true
				}
			}
		}
		leads = next
	}
	slices.SortStableFunc(o.uses, func(a, b *FirstUse) int { return a.Variable.Index - b.Variable.Index })
	return o.uses
}

// onCall notes a call of a runner. It goes into relays, and into the small functions with which
// unoptimized code passes values around.
func (o *onceFinder) onCall(f *sketchFrame, call *ir.Inst) Sketch {
	const maxDepth, smallFunction = 16, 64
	callee, args := call.DirectCallee(), f.all(call.CallArgs())
	if o.noteRequest(callee, args) || callee.Kind != ir.Function || !callee.Defined || f.depth == maxDepth {
		return Sketch{}
	}
	if !o.relays[callee] && !slices.ContainsFunc(args, func(s Sketch) bool { return s.Local != nil || s.Global != nil }) {
		return Sketch{}
	}
	body, err := callee.Body()
	if err != nil || !o.relays[callee] && body.Values > smallFunction || o.fuel < 0 {
		return Sketch{}
	}
	o.fuel -= body.Values
	return o.run(body, args, f.depth+1)
}

// noteRequest reports whether a call is one of a runner.
func (o *onceFinder) noteRequest(callee *ir.Global, args []Sketch) bool {
	once := &Once{Runner: callee}
	var routine *ir.Global
	switch table := slices.IndexFunc(args, func(s Sketch) bool { return closureCode(s.Global) != nil }); {
	case isPlainRunner(callee) && len(args) == 2:
		if routine = args[1].Global; routine != nil && routine.Name == onceProxy {
			once.Callable = callee.Module.Lookup(onceCallable)
			routine, once.Closure = o.threadPointer(callee.Module.Lookup(onceCall)).Global, o.threadPointer(once.Callable)
		}
	case isLibcxxRunner(callee) && len(args) == 3:
		routine, once.Args, once.EndsAllOnes = args[2].Global, args[1:2], true
	case table >= 2 && o.claimsFlag(callee):
		routine = closureCode(args[table].Global)
		once.Args, once.OwnsClosure = closureArgs(routine, args[table-1]), true
	case isInlineRunner(callee):
		o.noteInlineRequest(callee, args)
		return true
	default:
		return false
	}
	o.add(args[0], routine, once)
	return true
}

// claimsFlag tells a runner from the other functions that take a closure: it races for the flag with
// a compare-and-swap. Of one in another module there is only the name to go by.
func (o *onceFinder) claimsFlag(g *ir.Global) bool {
	const maxDepth = 4 // unoptimized code gets there through the methods of an atomic type
	if _, isKnown := o.runners[g]; !isKnown {
		o.runners[g] = !g.Defined && strings.Contains(strings.ToLower(g.Name), "once") || swapsWithin(g, maxDepth, map[*ir.Global]int{})
	}
	return o.runners[g]
}

func swapsWithin(g *ir.Global, depth int, searched map[*ir.Global]int) bool {
	if g == nil || g.Kind != ir.Function || !g.Defined || g.Attrs.NoReturn || searched[g] >= depth {
		return false
	}
	searched[g] = depth
	body, err := g.Body()
	return err == nil && slices.ContainsFunc(body.Blocks, func(b *ir.Block) bool {
		return slices.ContainsFunc(b.Insts, func(in *ir.Inst) bool {
			return in.Op == ir.OpCmpXchg || in.Op.IsCall() && swapsWithin(in.DirectCallee(), depth-1, searched)
		})
	})
}

func (o *onceFinder) threadPointer(g *ir.Global) Sketch {
	if l := o.threadLocals[g]; l != nil {
		return l.load(0, l.Size)
	}
	return Sketch{}
}

// closureArgs adds to a closure the state of a Once that no panic has poisoned, which is zeros.
func closureArgs(routine *ir.Global, closure Sketch) []Sketch {
	args := []Sketch{closure}
	for i := 1; routine.Kind == ir.Function && i < len(routine.Content.Fields); i++ {
		state := Sketch{IsKnown: true}
		if routine.Content.Fields[i].Kind == ir.PointerKind {
			state.Local = &Local{Size: 8, Align: 4, Cells: []Cell{{Size: 8, Sketch: Sketch{IsKnown: true}}}}
		}
		args = append(args, state)
	}
	return args
}

// add returns the first use that it has added, if any.
func (o *onceFinder) add(flag Sketch, routine *ir.Global, once *Once) *FirstUse {
	if !flag.IsKnown || routine == nil {
		o.isRelay = true
		return nil
	}
	variable, key := flag.Global, onceKey{flag.Global, routine, flag.Bits}
	if o.found[key] != nil || variable == nil || variable.Kind != ir.Variable || variable.Constant || variable.ThreadLocal || isRustLibrarys(variable) ||
		routine.Kind != ir.Function || !routine.Defined || routine.Linkage == ir.AvailableExternally || o.skip(routine) {
		return nil
	}
	body, err := routine.Body()
	if err != nil || routine.Content.Variadic || len(body.Params) != len(once.Args) {
		return nil
	}
	once.FlagOffset, once.Start = flag.Bits, cmp.Or(once.Start, body.Blocks[0].Insts[len(LeadingAllocas(body))])
	copies := map[*Local]*Local{}
	once.Args, once.Closure = slices.Clone(once.Args), once.Closure.frozen(copies)
	for i, param := range body.Params {
		once.Inputs, once.Args[i] = append(once.Inputs, param), once.Args[i].frozen(copies)
	}
	o.found[key] = &FirstUse{Func: routine, Variable: variable, Once: once}
	o.uses = append(o.uses, o.found[key])
	return o.found[key]
}

// isRustLibrarys reports whether g belongs to Rust's own library, which link-time optimization brings into a module.
func isRustLibrarys(g *ir.Global) bool {
	isRust := strings.HasPrefix(g.Name, "_R") || strings.Contains(g.Name, "17h")
	return isRust && hasPrefix(symbol.Name(g.Name), "std::", "test::")
}
