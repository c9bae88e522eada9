package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// A Buffering says how an append may use a small buffer on the stack. gc gives one to a local
// slice that is built by appends and leaves the function at one place, and then copies it to the
// least block that fits: three ints get a capacity of 3 that way, and otherwise of 4.
type Buffering uint8

// The ways. Only an append of single elements can start to use the buffer.
const (
	Unbuffered    Buffering = iota
	OpensBuffer             // it takes the buffer for an empty slice, once
	FollowsBuffer           // another append may have taken it
	StepsInBuffer           // the function can see the capacity, so it grows a block size at a time
)

// A Doubt says that the capacity of a new array depends on gc's escape analysis or inlining, which
// are not modelled. The standard library computes the same with any capacity, so an array of its
// own on the stack is a doubt only in functions that may be inlined, and so leave it to their caller.
type Doubt struct {
	Site      token.Pos
	In        *ssa.Function // for a conversion, the function that has it
	MayStay   bool          // a small array that does not escape is a whole buffer on the stack
	MayInline bool          // an append may lack its Buffering, and a conversion may be given a constant
	MayRepeat bool          // inlined calls from one place share the buffer that an append opens, which serves once
}

type bufferedAppend struct {
	how     Buffering
	unsure  bool
	shared  bool     // with an inner function, which has a state of its own here
	inlines bool     // its function may be inlined
	state   ir.Value // address of the word that points to the buffer once it is taken
}

// findBuffers returns the appends that gc may give a buffer, by their opening parenthesis.
func (b *builder) findBuffers(fn *ssa.Function, pkg *source.Package) map[token.Pos]bufferedAppend {
	if pkg.Unoptimized {
		return nil
	}
	found, inlines := map[token.Pos]bufferedAppend{}, pkg.MayInline(fn)
	hidden := pkg.Standard && gc.HidesCapacity(pkg.Path, filepath.Base(b.Program.Fset.Position(fn.Pos()).Filename))
	for _, s := range b.Program.Target.LocalSlices(fn, pkg.Info) {
		if !s.MayBuffer() || s.Unsure && hidden {
			continue
		}
		// Inlining turns a parameter or a named result into a variable that is assigned to and from.
		site := bufferedAppend{unsure: s.Unsure || s.InSignature && inlines, inlines: inlines && !hidden, state: b.slot(b.Word)}
		b.storeRaw(site.state, null)
		opener := slices.IndexFunc(s.Appends, func(call *ast.CallExpr) bool { return !call.Ellipsis.IsValid() && len(call.Args) > 1 })
		for i, call := range s.Appends {
			switch {
			case s.SetWithin:
				site.shared = true
			case !s.SeesCapacity:
				site.how = pick(i == opener, OpensBuffer, FollowsBuffer)
			case call.Ellipsis.IsValid():
				continue
			default:
				site.how = StepsInBuffer
			}
			found[call.Lparen] = site
		}
	}
	return found
}

// surelyEscapes reports whether a value is stored through a pointer or in a package's variable. To
// gc's escape analysis that is the heap, wherever the pointer leads.
func surelyEscapes(v ssa.Value) bool {
	return slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		store, ok := use.(*ssa.Store)
		if !ok || store.Val != v || store.Block() != v.(ssa.Instruction).Block() { // in another block it may be dead code
			return false
		}
		switch base, blank := gosyntax.Enclosing(store.Addr); base.(type) {
		case *ssa.Alloc, *ssa.FreeVar:
			return false
		default:
			return !blank
		}
	})
}

func (b *builder) append(elem types.Type, to, from ir.Value) ir.Value {
	op, state := Intrinsic{Op: Append, Type: elem}, null
	if site, ok := b.buffers[b.pos]; ok && b.Size(elem) > 0 {
		if site.shared && b.Size(elem) <= gc.AppendBufferSize {
			b.refuse(report.SliceCapacity, "appends to a slice that a closure or a loop over a function sets too")
		}
		op.Buffering, op.Doubt.MayInline, state = site.how, site.unsure, site.state
		op.Doubt.MayRepeat = site.how == OpensBuffer && site.inlines && !site.unsure
	}
	site, inSource := b.syntax.calls[b.pos]
	if inSource && b.Size(elem) > 0 && (op.Buffering == Unbuffered || op.Doubt.MayInline) {
		op.Doubt.Site, op.Doubt.MayStay = b.pos, b.showsCapacity && !b.escaping && !site.call.Ellipsis.IsValid()
	} else if op.Doubt.MayRepeat {
		op.Doubt.Site = b.pos
	}
	return b.intrinsic(op, b.slice, to, b.part(from, 0), b.part(from, 1), state)
}
