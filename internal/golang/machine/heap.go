package machine

import (
	"go/token"
	"iter"
	"math/bits"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// maxObject is the size of the largest allocation that is evaluated.
const maxObject = 1 << 28

func (m *Machine) memoryModel(in lower.Intrinsic) func(*engine.Call) {
	allocation := &Allocation{Elem: in.Type}
	switch in.Op {
	case lower.Allocate:
		return func(c *engine.Call) { c.Return(m.allocate(c, allocation, c.Uint(0))) }
	case lower.NewClosure:
		allocation = &Allocation{Elem: lower.ClosureType(in.Closure), Closure: in.Closure}
		if m.Program.NeedsRoute(in.Closure) {
			return func(c *engine.Call) {
				c.Return(m.allocate(c, &Allocation{Elem: allocation.Elem, Closure: in.Closure, Route: m.Program.RouteOf(m.stack)}, 1))
			}
		}
		return func(c *engine.Call) { c.Return(m.allocate(c, allocation, 1)) }
	case lower.Append:
		return func(c *engine.Call) { m.append(c, allocation, in) }
	case lower.CopyText:
		return func(c *engine.Call) { m.copyText(c, allocation, in.Doubt) }
	case lower.Initialize:
		return m.initialize
	case lower.RoundedCap:
		return func(c *engine.Call) { c.ReturnUint(m.roundedCap(in.Type, c.Uint(0))) }
	case lower.SeeCapacity:
		return func(c *engine.Call) { m.notice(c.Arg(0).Tag) }
	case lower.Move:
		return func(c *engine.Call) { c.Copy(c.Arg(0), c.Arg(1), c.Uint(2)) }
	case lower.Clear:
		return func(c *engine.Call) {
			if n := c.Uint(1); n > 0 {
				c.Fill(c.Arg(0), 0, n)
			}
		}
	case lower.Unchanged:
		return m.unchanged
	case lower.Synchronize:
		return m.synchronize
	case lower.Overlap:
		return overlap
	case lower.LoadUnchanging:
		return m.loadUnchanging
	case lower.Rebuild:
		return m.rebuild
	}
	return nil
}

// stack yields each running function from the innermost, or nil for one that is not the program's, and where it is.
func (m *Machine) stack(yield func(*ssa.Function, token.Pos) bool) {
	frames := m.engine.Frames()
	for i := len(frames) - 1; i >= 0; i-- {
		code, _ := m.Meaning(frames[i].Func()).(lower.Code)
		if pos, _ := frames[i].Inst().Origin.(token.Pos); !yield(code.Function, pos) {
			return
		}
	}
}

func (m *Machine) allocate(c *engine.Call, a *Allocation, count uint64) memory.Value {
	high, size := bits.Mul64(count, uint64(m.Size(a.Elem)))
	switch {
	case high != 0 || size > maxObject:
		c.Refuse(report.MemoryLimit, "allocates more than %d MiB at once", maxObject>>20)
	case size == 0:
		return m.address(lower.ZeroBase{})
	}
	p := c.Allocate(size, 1, a)
	c.Check(m.Memory.Fill(p, 0, size))
	m.watcher.unwatched = append(m.watcher.unwatched, c.Object(p))
	return p
}

// pieces yields a range as words, and then as bytes.
func (m *Machine) pieces(size uint64) iter.Seq2[uint64, uint64] {
	return func(yield func(at, width uint64) bool) {
		for at, width := uint64(0), uint64(m.Word); at < size; at += width {
			if size-at < width {
				width = 1
			}
			if !yield(at, width) {
				return
			}
		}
	}
}

func (m *Machine) unchanged(c *engine.Call) {
	for at, width := range m.pieces(c.Uint(2)) {
		if c.Load(c.Arg(0).Add(at), width) != c.Load(c.Arg(1).Add(at), width) {
			c.Refuse(report.EvaluationOrder, lower.ChangedByCall)
		}
	}
}

func overlap(c *engine.Call) {
	p, n, q, k := c.Arg(0), c.Uint(1), c.Arg(2), c.Uint(3)
	c.ReturnUint(truth(n > 0 && k > 0 && p.Tag == q.Tag && p.Bits < q.Bits+k && q.Bits < p.Bits+n))
}

func (m *Machine) loadUnchanging(c *engine.Call) {
	p := c.Arg(0)
	o := c.Object(p)
	if o.Access() != memory.Shared {
		c.Return(c.LoadPointer(p))
		return
	}
	snapshot, err := m.Memory.Snapshot(o)
	c.Check(err)
	c.Return(snapshot.At(p.Bits, uint64(m.Word)))
}
