package startup

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// Older releases of Rust compile Once::call into the program, once for each closure. The thread that
// wins the flag puts its address in a guard, runs the closure, and drops the guard to wake the others.

// An inlineRunner is one such function.
type inlineRunner struct {
	flag    ir.Value
	start   *ir.Block // where the guard is made
	stop    *ir.Inst  // the call that drops it after the work
	closure *ir.Inst  // the call that does the work; nil if that is in line too
}

func dropsGuard(g *ir.Global) bool { return g != nil && strings.Contains(g.Name, "CompletionGuard") }

func isInlineRunner(g *ir.Global) bool {
	return g.Kind == ir.Function && strings.Contains(g.Name, "4Once4call") && slices.ContainsFunc(g.Refs(), dropsGuard)
}

// inlineRunnerOf returns nil if g does not have the expected form.
func inlineRunnerOf(g *ir.Global) *inlineRunner {
	body, err := g.Body()
	if err != nil {
		return nil
	}
	r := &inlineRunner{}
	var insts []*ir.Inst
	for _, b := range normalOrder(body) {
		insts = append(insts, b.Insts...)
	}
	stop := slices.IndexFunc(insts, func(in *ir.Inst) bool {
		return in.Op == ir.OpCall && dropsGuard(in.DirectCallee()) && len(in.CallArgs()) == 1
	})
	if stop < 0 {
		return nil
	}
	r.stop = insts[stop]
	made := slices.IndexFunc(insts, func(in *ir.Inst) bool { return in.Op == ir.OpStore && in.Args[1] == r.stop.Args[1] })
	if made < 0 {
		return nil
	}
	r.flag, r.start = insts[made].Args[0], insts[made].Block
	if last := r.start.Terminator(); last.Op == ir.OpInvoke && last.DirectCallee() != nil && len(last.CallArgs()) == 2 {
		if _, isGiven := last.Args[1].(*ir.Param); isGiven {
			r.closure = last
		}
	}
	return r
}

// noteInlineRequest notes a call of an inline runner.
func (o *onceFinder) noteInlineRequest(g *ir.Global, args []Sketch) {
	r := inlineRunnerOf(g)
	if r == nil {
		return
	}
	body, _ := g.Body() // it has been read
	f := &sketchFrame{sketcher: &o.sketcher, values: make([]Sketch, body.Values)}
	copy(f.values[:len(body.Params)], args)
	once, routine := &Once{Runner: g, Args: args, OwnsClosure: true}, g
	switch {
	case r.closure != nil:
		routine = r.closure.DirectCallee()
		once.Args = closureArgs(routine, f.of(r.closure.Args[1]))
	case r.start.Insts[0].Op == ir.OpPhi || !onlyReturnsAfter(r.stop):
		return
	default:
		once.Start, once.Stop = r.start.Insts[0], r.stop
	}
	if use := o.add(f.of(r.flag), routine, once); use != nil && once.Stop != nil {
		isStop := func(in *ir.Inst) bool { return in == r.stop }
		use.UsesCaller = usesCaller(body, r.start, nil, isStop, once.Inputs)
	}
}

// onlyReturnsAfter reports whether a function does nothing more after an instruction.
func onlyReturnsAfter(in *ir.Inst) bool {
	const maxJumps = 4
	rest := in.Block.Insts[slices.Index(in.Block.Insts, in)+1:]
	for range maxJumps {
		last := rest[len(rest)-1]
		doesMore := slices.ContainsFunc(rest[:len(rest)-1], func(in *ir.Inst) bool {
			return in.Op != ir.OpCall || in.DirectCallee() == nil || !hasPrefix(in.DirectCallee().Name, "llvm.lifetime.", "llvm.dbg.")
		})
		if doesMore || len(last.Args) > 0 || last.Op != ir.OpBr {
			return !doesMore && len(last.Args) == 0 && last.Op == ir.OpRet
		}
		rest = last.Targets[0].Insts
	}
	return false
}
