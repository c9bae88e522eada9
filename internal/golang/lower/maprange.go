package lower

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/graph"
)

// A mapLoop is a range over a map. The machine checks what its turns do to memory; this is what the
// code alone shows.
type mapLoop struct {
	next   *ssa.Next
	blocks map[*ssa.BasicBlock]bool
	// anyOrder says that the function's own variables end up the same in whatever order the turns come.
	anyOrder bool
	// collectors are the appends to slices that are sorted straight after the loop.
	collectors map[ssa.Value]bool
}

func (b *builder) findMapLoops(fn *ssa.Function) (loops []*mapLoop) {
	for _, block := range fn.Blocks {
		for _, in := range block.Instrs {
			if next, ok := in.(*ssa.Next); ok && !next.IsString {
				l := &mapLoop{next: next, blocks: loopBlocks(block), collectors: map[ssa.Value]bool{}}
				l.anyOrder = l.blocks[block.Succs[0]] && l.registersCommute() && !l.writesFrame(b.buffers)
				loops = append(loops, l)
			}
		}
	}
	return loops
}

// loopBlocks returns a header and the blocks that lie on a path back to it.
func loopBlocks(header *ssa.BasicBlock) map[*ssa.BasicBlock]bool {
	return graph.Walk([]*ssa.BasicBlock{header}, func(block *ssa.BasicBlock, visit func(*ssa.BasicBlock)) {
		for _, from := range block.Preds {
			if header.Dominates(from) {
				visit(from)
			}
		}
	})
}

// writesFrame reports whether a turn may leave something in the frame, where the machine does not look.
func (l *mapLoop) writesFrame(buffers map[token.Pos]bufferedAppend) bool {
	for block := range l.blocks {
		if slices.ContainsFunc(block.Instrs, func(in ssa.Instruction) bool {
			switch in := in.(type) {
			case *ssa.Store:
				base, _ := gosyntax.Enclosing(in.Addr)
				local, ok := base.(*ssa.Alloc)
				return ok && !local.Heap && !l.blocks[local.Block()]
			case *ssa.Call:
				_, takesBuffer := buffers[in.Pos()] // which only the first turn would get
				return takesBuffer && !l.collectors[in]
			case *ssa.Defer:
				return true
			}
			return false
		}) {
			return true
		}
	}
	return false
}

// registersCommute reports whether each value that passes from turn to turn is an integer that they
// only accumulate in, or a slice that they only add to and that is then sorted.
func (l *mapLoop) registersCommute() bool {
	for _, in := range l.next.Block().Instrs {
		phi, ok := in.(*ssa.Phi)
		if !ok {
			break
		}
		updates, ok := l.updates(phi)
		switch {
		case !ok:
			return false
		case len(updates) == 0:
		case is(phi.Type(), types.IsInteger):
			if operator := accumulator(updates[0]); operator == "" || slices.ContainsFunc(updates, func(v ssa.Value) bool { return accumulator(v) != operator }) {
				return false
			}
		case len(updates) == 1 && l.collects(phi, updates[0]):
			l.collectors[updates[0]] = true
		default:
			return false
		}
	}
	return true
}

// updates returns the instructions by which a turn gets from one value of a carried variable to the
// next. It reports false unless each has one operand that comes from the variable, and the turn can
// give the variable no other value. Nothing else in the loop depends on the variable.
func (l *mapLoop) updates(carried *ssa.Phi) (list []ssa.Value, ok bool) {
	ok = true
	derived := graph.Walk([]ssa.Value{carried}, func(v ssa.Value, visit func(ssa.Value)) {
		for _, user := range *v.Referrers() {
			if result, isValue := user.(ssa.Value); l.blocks[user.Block()] && isValue {
				visit(result)
			} else if l.blocks[user.Block()] {
				ok = false
			}
		}
	})
	for v := range derived {
		phi, isPhi := v.(*ssa.Phi)
		if !isPhi {
			list, ok = append(list, v), ok && takesOnce(v, derived)
			continue
		}
		ok = ok && (phi == carried || phi.Block() != carried.Block())
		for i, edge := range phi.Edges {
			ok = ok && derived[edge] == l.blocks[phi.Block().Preds[i]]
		}
	}
	return list, ok
}

// takesOnce reports whether just one operand of v is in a set, and it is the first unless their order
// does not matter.
func takesOnce(v ssa.Value, set map[ssa.Value]bool) bool {
	switch v := v.(type) {
	case *ssa.BinOp:
		return set[v.X] != set[v.Y] && (set[v.X] || v.Op != token.SUB)
	case *ssa.Call:
		args := v.Call.Args
		return len(args) == 2 && set[args[0]] != set[args[1]] && (set[args[0]] || builtinName(&v.Call) != "append")
	}
	return false
}

// accumulator names the commutative and associative operation that v is, or returns "".
func accumulator(v ssa.Value) string {
	switch v := v.(type) {
	case *ssa.BinOp:
		switch v.Op {
		case token.ADD, token.SUB:
			return "+"
		case token.MUL, token.AND, token.OR, token.XOR:
			return v.Op.String()
		}
	case *ssa.Call:
		if name := builtinName(&v.Call); name == "min" || name == "max" {
			return name
		}
	}
	return ""
}

// collects reports whether a carried slice starts with an array of its own, grows by one element at
// a time, and is sorted before any other use. Its capacity then depends on the count alone.
func (l *mapLoop) collects(carried *ssa.Phi, update ssa.Value) bool {
	call, ok := update.(*ssa.Call)
	if !ok || builtinName(&call.Call) != "append" || !isOneElement(call.Call.Args[1]) || !isAlwaysAssigned(call) {
		return false
	}
	for i, edge := range carried.Edges {
		if from := carried.Block().Preds[i]; !l.blocks[from] && (!isUnsharedSlice(edge) || !l.getsAnew(edge, from)) {
			return false
		}
	}
	return isSortedFirst(carried, l.blocks)
}

// getsAnew reports whether a value is made again each time before the loop is entered from a block.
func (l *mapLoop) getsAnew(v ssa.Value, from *ssa.BasicBlock) bool {
	made, ok := v.(ssa.Instruction)
	return !ok || !graph.Walk([]*ssa.BasicBlock{from}, func(block *ssa.BasicBlock, visit func(*ssa.BasicBlock)) {
		for _, earlier := range block.Preds {
			if block != made.Block() {
				visit(earlier)
			}
		}
	})[l.next.Block()]
}

func isOneElement(v ssa.Value) bool {
	if slice, ok := v.(*ssa.Slice); ok {
		array, ok := slice.X.(*ssa.Alloc)
		return ok && onlyAppended(array) && Elem(array.Type()).Underlying().(*types.Array).Len() == 1
	}
	return false
}

// isAlwaysAssigned reports whether the result of an append goes straight to the next block. One that
// was dropped would leave its element past the end of the slice.
func isAlwaysAssigned(call *ssa.Call) bool {
	if len(*call.Referrers()) != 1 || len(call.Block().Succs) != 1 {
		return false
	}
	phi, ok := (*call.Referrers())[0].(*ssa.Phi)
	return ok && phi.Block() == call.Block().Succs[0] && phi.Edges[slices.Index(phi.Block().Preds, call.Block())] == ssa.Value(call)
}

func isUnsharedSlice(v ssa.Value) bool {
	switch v := v.(type) {
	case *ssa.Const:
		return true
	case *ssa.MakeSlice:
		return len(*v.Referrers()) == 1
	case *ssa.Slice: // of an empty literal, or a make of constant size
		array, ok := v.X.(*ssa.Alloc)
		return ok && len(*array.Referrers()) == 1 && len(*v.Referrers()) == 1
	}
	return false
}

// isSortedFirst reports whether, outside some blocks, a slice is sorted before every other use, by an
// order under which only elements that cannot be told apart tie.
func isSortedFirst(v ssa.Value, except map[*ssa.BasicBlock]bool) bool {
	uses := slices.DeleteFunc(slices.Clone(*v.Referrers()), func(use ssa.Instruction) bool { return except[use.Block()] })
	i := slices.IndexFunc(uses, func(use ssa.Instruction) bool {
		name := gosyntax.CalleeName(use)
		return name == "slices.Sort" || name == "sort.Strings" || name == "sort.Ints"
	})
	return i >= 0 && hasTotalOrder(v.Type()) && !slices.ContainsFunc(uses, func(use ssa.Instruction) bool { return !runsNoLater(uses[i], use, v) })
}

func hasTotalOrder(slice types.Type) bool { return is(Elem(slice), types.IsInteger|types.IsString) }

// runsNoLater reports whether every path to a use of v has passed through first.
func runsNoLater(first, use ssa.Instruction, v ssa.Value) bool {
	block := use.Block()
	if phi, ok := use.(*ssa.Phi); ok { // it uses v at the end of the block that it comes from
		for i, edge := range phi.Edges {
			if edge == v && !first.Block().Dominates(block.Preds[i]) {
				return false
			}
		}
		return true
	}
	if first.Block() == block {
		return slices.Index(block.Instrs, first) <= slices.Index(block.Instrs, use)
	}
	return first.Block().Dominates(block)
}

// sortsRange reports whether a call collects the keys or the elements of a map, and they are then sorted.
func sortsRange(call *ssa.Call) bool {
	name := gosyntax.CalleeName(call)
	if name != "slices.Sorted" && name != "slices.Collect" {
		return false
	}
	from := gosyntax.CalleeName(call.Call.Args[0])
	return (from == "maps.Keys" || from == "maps.Values") && hasTotalOrder(call.Type()) && (name == "slices.Sorted" || isSortedFirst(call, nil))
}

func ignoresOrder(call *ssa.Call) bool {
	callee, ok := call.Call.Value.(*ssa.Function)
	return ok && callee.Signature.Recv() != nil && call.Parent().Signature.Recv() != nil && gc.IgnoresOrder(call.Parent().String(), callee.String())
}

// exemptRange starts a loop that is known to need no check.
func (b *builder) exemptRange(v *ssa.Range) {
	if _, isMap := v.X.Type().Underlying().(*types.Map); isMap && b.standard && gc.RangesInAnyOrder(v.Parent().String()) {
		b.intrinsic(Intrinsic{Op: SortRange}, ir.Void)
	}
}

// invokeInLoops is invoke, and tells the machine what a call has to do with the order of a map.
func (b *builder) invokeInLoops(call *ssa.Call) ir.Value {
	if sortsRange(call) || b.standard && ignoresOrder(call) {
		b.intrinsic(Intrinsic{Op: SortRange}, ir.Void)
	}
	result := b.invoke(&call.Call, call.Type())
	for _, l := range b.mapLoops {
		if l.collectors[call] {
			b.intrinsic(Intrinsic{Op: Collect}, ir.Void, b.value(l.next.Iter), b.part(result, 0))
		}
	}
	return result
}

// leaveLoops tells the machine of each loop over a map that a branch ends early.
func (b *builder) leaveLoops(in *ssa.If, cond ir.Value) {
	from := in.Block()
	for _, l := range b.mapLoops {
		for i, to := range from.Succs {
			if l.blocks[from] && from != l.next.Block() && !l.blocks[to] {
				b.onlyIf(b.compare(pick(i == 0, ir.NE, ir.EQ), cond, like(cond, 0)), func() {
					b.intrinsic(Intrinsic{Op: LeaveRange}, ir.Void, b.value(l.next.Iter))
				})
			}
		}
	}
}
