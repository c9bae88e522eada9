package startup

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Sketch is what a value is likely to be, going by the straight-line code before it. It takes no
// account of branches, so nothing may be built on it that run time does not test.
type Sketch struct {
	IsKnown bool
	Global  *ir.Global // that it points into, or nil
	Local   *Local     // that it points into, or nil
	Bits    uint64     // the number, or the offset

	members []Sketch // of a vector or a struct
}

// A Local is a variable on a caller's stack.
type Local struct {
	Size, Align uint64
	Cells       []Cell // which do not overlap
}

// A Cell is a number or a pointer that is stored in a [Local].
type Cell struct {
	Offset, Size uint64
	Sketch
}

func (l *Local) load(offset, size uint64) Sketch {
	for _, c := range l.Cells {
		if c.Offset == offset && c.Size == size {
			return c.Sketch
		}
	}
	return Sketch{}
}

func (l *Local) clear(offset, size uint64) {
	l.Cells = slices.DeleteFunc(l.Cells, func(c Cell) bool { return c.Offset < offset+size && offset < c.Offset+c.Size })
}

func (l *Local) store(c Cell) {
	const maxCells = 64
	if l.clear(c.Offset, c.Size); c.IsKnown && c.Size <= 8 && c.Offset < l.Size && len(l.Cells) < maxCells {
		l.Cells = append(l.Cells, c)
	}
}

// frozen returns s with copies of the locals that it leads to, which later stores leave alone.
func (s Sketch) frozen(copies map[*Local]*Local) Sketch {
	if s.Local == nil {
		return s
	}
	if copies[s.Local] == nil {
		l := &Local{Size: s.Local.Size, Align: s.Local.Align, Cells: slices.Clone(s.Local.Cells)}
		copies[s.Local] = l
		for i := range l.Cells {
			l.Cells[i].Sketch = l.Cells[i].frozen(copies)
		}
	}
	s.Local = copies[s.Local]
	return s
}

// A sketcher goes through code once, in order, and notes what it computes from constants and locals.
type sketcher struct {
	layout       *ir.Layout
	threadLocals map[*ir.Global]*Local
	onCall       func(f *sketchFrame, call *ir.Inst) Sketch
}

// A sketchFrame holds the values of one call.
type sketchFrame struct {
	*sketcher
	values []Sketch // by ID
	depth  int
}

// run returns the sketch of a function's result.
func (s *sketcher) run(body *ir.Body, args []Sketch, depth int) (result Sketch) {
	f := &sketchFrame{sketcher: s, values: make([]Sketch, body.Values), depth: depth}
	copy(f.values[:len(body.Params)], args)
	for _, b := range normalOrder(body) {
		for _, in := range b.Insts {
			if f.values[in.ID] = f.step(in); in.Op == ir.OpRet && len(in.Args) > 0 {
				result = f.of(in.Args[0])
			}
		}
	}
	return result
}

// normalOrder returns the blocks that run unless something is thrown, each after those that lead to it.
func normalOrder(body *ir.Body) (order []*ir.Block) {
	type visit struct {
		block *ir.Block
		next  int
	}
	seen := make([]bool, len(body.Blocks))
	for stack := []visit{{block: body.Blocks[0]}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		targets := top.block.Successors()
		if top.block.Terminator().Op == ir.OpInvoke {
			targets = targets[:1]
		}
		if top.next++; top.next > len(targets) {
			order, stack = append(order, top.block), stack[:len(stack)-1]
		} else if next := targets[top.next-1]; !seen[next.Index] {
			seen[next.Index], stack = true, append(stack, visit{block: next})
		}
	}
	slices.Reverse(order)
	return order
}

func (f *sketchFrame) of(v ir.Value) Sketch {
	switch v := v.(type) {
	case *ir.Param:
		return f.values[v.ID]
	case *ir.Inst:
		return f.values[v.ID]
	case *ir.Global:
		return Sketch{IsKnown: true, Global: v}
	case *ir.Scalar:
		return Sketch{IsKnown: len(v.Words) == 1, Bits: v.Words[0]}
	case *ir.Zero:
		return Sketch{IsKnown: v.Typ.Kind == ir.PointerKind}
	case *ir.Expr:
		return f.step(v.Inst)
	case *ir.Aggregate:
		return Sketch{members: f.all(v.Elems)}
	}
	return Sketch{}
}

func (f *sketchFrame) all(values []ir.Value) []Sketch {
	sketches := make([]Sketch, len(values))
	for i, v := range values {
		sketches[i] = f.of(v)
	}
	return sketches
}

func (f *sketchFrame) step(in *ir.Inst) Sketch {
	switch in.Op {
	case ir.OpAlloca:
		if len(in.Args) == 0 && in.Elem.Kind != ir.OpaqueKind {
			return Sketch{IsKnown: true, Local: &Local{Size: f.layout.Size(in.Elem), Align: max(in.Align, 1)}}
		}
	case ir.OpBitCast, ir.OpPtrToInt, ir.OpIntToPtr, ir.OpZExt, ir.OpFreeze:
		return f.of(in.Args[0])
	case ir.OpGEP:
		return f.offset(in)
	case ir.OpLoad:
		if l, offset := f.target(in.Args[0]); l != nil && in.Typ.IsScalar() {
			return l.load(offset, f.layout.StoreSize(in.Typ))
		}
	case ir.OpStore:
		if l, offset := f.target(in.Args[1]); l != nil {
			f.store(l, offset, in.Args[0].Type(), f.of(in.Args[0]))
		}
	case ir.OpInsertValue:
		if len(in.Indices) == 1 {
			return f.insert(in, uint64(in.Indices[0]))
		}
	case ir.OpInsertElement:
		if index := f.of(in.Args[2]); index.IsKnown {
			return f.insert(in, index.Bits)
		}
	case ir.OpExtractValue:
		if members := f.of(in.Args[0]).members; len(in.Indices) == 1 && in.Indices[0] < len(members) {
			return members[in.Indices[0]]
		}
	case ir.OpCall, ir.OpInvoke:
		return f.call(in)
	}
	return Sketch{}
}

func (f *sketchFrame) insert(in *ir.Inst, index uint64) Sketch {
	const maxMembers = 8
	if index >= in.Typ.Members() || in.Typ.Members() > maxMembers {
		return Sketch{}
	}
	members := make([]Sketch, in.Typ.Members())
	copy(members, f.of(in.Args[0]).members)
	members[index] = f.of(in.Args[1])
	return Sketch{members: members}
}

func (f *sketchFrame) offset(gep *ir.Inst) Sketch {
	p, t := f.of(gep.Args[0]), gep.Elem
	for i, arg := range gep.Args[1:] {
		index, ok := arg.(*ir.Scalar)
		switch {
		case !ok || !p.IsKnown || t.Kind == ir.OpaqueKind:
			return Sketch{}
		case i == 0:
			p.Bits += uint64(index.Int64()) * f.layout.Size(t)
		case t.Kind == ir.StructKind:
			p.Bits, t = p.Bits+f.layout.Offset(t, int(index.Int64())), t.Fields[index.Int64()]
		default:
			p.Bits, t = p.Bits+uint64(index.Int64())*f.layout.Size(t.Elem), t.Elem
		}
	}
	return p
}

// target returns the local or the thread's variable that an address points into, if any.
func (f *sketchFrame) target(address ir.Value) (*Local, uint64) {
	p := f.of(address)
	if g := p.Global; g != nil && g.ThreadLocal {
		if f.threadLocals[g] == nil {
			f.threadLocals[g] = &Local{Size: f.layout.PointerSize()}
		}
		return f.threadLocals[g], p.Bits
	}
	return p.Local, p.Bits
}

func (f *sketchFrame) store(l *Local, offset uint64, t *ir.Type, v Sketch) {
	if t.Kind == ir.OpaqueKind {
		return
	}
	l.store(Cell{Offset: offset, Size: f.layout.StoreSize(t), Sketch: v})
	for i, member := range v.members {
		if t.Kind == ir.StructKind && i < len(t.Fields) {
			f.store(l, offset+f.layout.Offset(t, i), t.Fields[i], member)
		} else if t.Kind == ir.VectorKind {
			f.store(l, offset+uint64(i)*f.layout.Size(t.Elem), t.Elem, member)
		}
	}
}

func (f *sketchFrame) call(in *ir.Inst) Sketch {
	switch callee, args := in.DirectCallee(), in.CallArgs(); {
	case callee == nil:
	case hasPrefix(callee.Name, "llvm.threadlocal.address") && len(args) == 1:
		return f.of(args[0])
	case hasPrefix(callee.Name, "llvm.memcpy") && len(args) == 4:
		f.copyBytes(args[0], f.of(args[1]), f.of(args[2]).Bits)
	default:
		return f.onCall(f, in)
	}
	return Sketch{}
}

func (f *sketchFrame) copyBytes(address ir.Value, from Sketch, size uint64) {
	to, offset := f.target(address)
	if to == nil {
		return
	}
	if to.clear(offset, size); from.Local == nil {
		return
	}
	for _, c := range slices.Clone(from.Local.Cells) {
		if c.Offset >= from.Bits && c.Offset+c.Size <= from.Bits+size {
			c.Offset += offset - from.Bits
			to.store(c)
		}
	}
}
