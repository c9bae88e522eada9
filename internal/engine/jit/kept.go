package jit

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/jit/asm"
	"github.com/globalopt/globalopt/internal/engine/regcode"
)

// A value that is stored in the frame and loaded again can arrive eight cycles late. So the values
// that are read soon, and a few that a loop carries from turn to turn, are also kept in the processor's registers.

// A half is the bits or the tag of one of the frame's registers.
type half struct {
	of    regcode.Register
	isTag bool
}

func (h half) inFrame() asm.Mem {
	if h.isTag {
		return tagAt(h.of)
	}
	return bitsAt(h.of)
}

// A keptCopy says that a processor register holds a half.
type keptCopy struct {
	half
	in asm.Reg
}

// nearest returns the processor register that holds a half, or else its place in the frame.
func (t *emitter) nearest(h half) asm.Operand {
	for _, c := range t.known.kept {
		if c.half == h {
			return c.in
		}
	}
	return h.inFrame()
}

// keep copies a half that has just been written, if the loop carries it or if it is read sooner than another copy.
func (t *emitter) keep(h half, value asm.Operand) {
	carried := t.carried[max(t.pc, 0)]
	if i := slices.IndexFunc(carried, func(c keptCopy) bool { return c.half == h }); i >= 0 {
		t.put(carried[i], value)
		return
	}
	best, latest := asm.Reg(0), t.nextRead(h)
	for r := asm.Kept0 + asm.Reg(len(carried)); r <= asm.Kept3; r++ {
		read := never
		if i := slices.IndexFunc(t.known.kept, func(c keptCopy) bool { return c.in == r }); i >= 0 {
			read = t.nextRead(t.known.kept[i].half)
		}
		if read > latest {
			best, latest = r, read
		}
	}
	if best != 0 {
		t.put(keptCopy{h, best}, value)
	}
}

// put leaves the flags alone.
func (t *emitter) put(c keptCopy, value asm.Operand) {
	t.Move(c.in, value)
	t.known.kept = append(slices.DeleteFunc(t.known.kept, func(old keptCopy) bool { return old.in == c.in }), c)
}

// never is how far [emitter.nextRead] looks.
const never = 6

// nextRead guesses how many ops will run before one reads a half.
func (t *emitter) nextRead(h half) int {
	next := t.fn.Code[t.pc+1:]
	for i := range next[:min(len(next), never)] {
		if t.reads(&next[i], h) {
			return i
		}
	}
	return never
}

// reads reports whether an op waits for a half. It does not wait for a tag that it only checks.
func (t *emitter) reads(o *regcode.Op, h half) bool {
	r := h.of
	switch code := o.Code; {
	case code == regcode.Store || code == regcode.StoreIndex:
		return o.A == r || o.Dst == r || o.B == r && !h.isTag && isIndexed(o)
	case regcode.Select <= code && code <= regcode.SelectClear && (regcode.Register(o.T) == r || regcode.Register(o.F) == r):
		return true
	case code == regcode.Call || code == regcode.Shortcut:
		return o.A == r || slices.Contains(t.fn.Sites[o.T].Args, int32(r.Slot()))
	case code == regcode.Slow, code == regcode.Jump, code == regcode.Alloca:
		return false
	case code == regcode.Move, code == regcode.MoveAndJump, code == regcode.Offset, code == regcode.Load, code == regcode.Return:
		return o.A == r
	case code == regcode.Index, code == regcode.LoadIndex:
		return o.A == r || o.B == r && !h.isTag
	case code == regcode.Equal, code == regcode.BranchEqual:
		return o.A == r || o.B == r
	}
	return !h.isTag && (o.A == r || o.B == r)
}

// chooseCarried picks what each innermost loop keeps. A loop with a call keeps nothing.
func (t *translator) chooseCarried() {
	const maxLength = 200 // a longer loop does not wait for its last turn
	t.carried = make([][]keptCopy, len(t.fn.Code))
	for head, end := range t.loopEnds {
		if end <= head || end-head > maxLength || slices.ContainsFunc(t.loopEnds[head+1:end], func(inner int) bool { return inner > 0 && inner < end }) {
			continue
		}
		carried := t.carriedBy(t.fn.Code[head:end])
		for pc := head; pc < end; pc++ {
			t.carried[pc] = carried
		}
	}
}

// carriedBy returns a few of the halves that a loop reads and then writes. The tag of a pointer that it follows comes first.
func (t *translator) carriedBy(loop []regcode.Op) (carried []keptCopy) {
	const most = 2
	var tags, bits []half
	var written []regcode.Register
	for i := range loop {
		o := &loop[i]
		if o.Code == regcode.Call {
			return nil
		}
		if !o.WritesDst() || slices.Contains(written, o.Dst) {
			continue
		}
		written = append(written, o.Dst)
		if slices.ContainsFunc(loop[:i+1], func(use regcode.Op) bool { return isAccess(&use) && use.A == o.Dst }) && !isStep(o) {
			tags = append(tags, half{o.Dst, true})
		}
		_, isFloat := t.floatAt(o.Dst).(asm.FloatReg)
		if !isFloat && slices.ContainsFunc(loop[:i+1], func(use regcode.Op) bool { return t.reads(&use, half{of: o.Dst}) }) {
			bits = append(bits, half{of: o.Dst})
		}
	}
	for i, h := range append(tags, bits...)[:min(len(tags)+len(bits), most)] {
		carried = append(carried, keptCopy{h, asm.Kept0 + asm.Reg(i)})
	}
	return carried
}

// isStep reports whether an op moves a pointer within its object.
func isStep(o *regcode.Op) bool {
	return (o.Code == regcode.Offset || o.Code == regcode.Index) && o.A == o.Dst
}

// carryTo loads what the loop that starts at an op carries, if one does. It leaves the flags alone.
func (t *emitter) carryTo(pc int32) {
	if t.loopEnds[pc] == 0 {
		return
	}
	for _, c := range t.carried[pc] {
		if !slices.Contains(t.known.kept, c) {
			t.put(c, t.nearest(c.half))
		}
	}
}
