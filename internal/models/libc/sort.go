package libc

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

func sortFunctions() table {
	return table{
		"qsort": {takes(escapes, ignores, ignores, escapes), func(c call) { c.sort() }},
		"qsort_r": {takes(escapes, ignores, ignores, escapes, escapes), func(c call) {
			c.need(glibc|musl|wasi, "the order of the parameters")
			c.sort(c.Arg(4))
		}},
		"bsearch": {takes(escapes, escapes, ignores, ignores, escapes), bsearch},
	}
}

// order calls a comparison function and returns the sign of its result.
func (c call) order(compare value, args ...value) int64 {
	return engine.SignExtend(c.Plain(c.callback(compare, args...)), 8*int(c.intSize))
}

func bsearch(c call) {
	c.need(unix|embedded, "which of several equal elements is found")
	c.Return(value{})
	for low, high := uint64(0), c.Uint(2); low < high; {
		middle := low + (high-low)/2
		element := c.Arg(1).Add(middle * c.Uint(3))
		switch order := c.order(c.Arg(4), c.Arg(0), element); {
		case order < 0:
			high = middle
		case order > 0:
			low = middle + 1
		default:
			c.Return(element)
			return
		}
	}
}

// A sorter is a top-down merge sort, which is glibc's qsort: the comparison function is given the
// same elements, at the same addresses and in the same order.
type sorter struct {
	call
	base, scratch value
	size          uint64
	context       []value
	place         []uint64 // where each element of the order so far lies in the array
	merged        []uint64
}

const (
	// glibc moves elements up to this size after each merge, and larger ones only at the end.
	largestMoved = 32
	// From this many bytes on, it takes its scratch space from malloc.
	stackScratch = 1024
)

func (c call) sort(context ...value) {
	n, size := c.Uint(1), c.Uint(2)
	if n < 2 || size == 0 {
		return
	}
	if product(n, size) > c.Object(c.Arg(0)).Size() {
		c.undefined("the elements are out of bounds")
	}
	if n*size >= stackScratch && c.process == nil {
		c.needLibraryAllocator()
	}
	if c.flavor != glibc && !c.writesNothing(c.Machine.GlobalAt(c.Arg(3)), map[*ir.Global]bool{}) {
		c.need(glibc, "the order of comparisons, and these may have effects")
	}
	// The budget pays for the two lists of places as well.
	scratch := c.Allocate(n*max(size, 16), 1, scratchBlock)
	c.Fill(scratch, 1, n*16)
	s := sorter{call: c, base: c.Arg(0), scratch: scratch, size: size, context: context, place: make([]uint64, n)}
	for i := range n {
		s.place[i] = i
	}
	s.sortRange(0, n)
	s.permute(0, n)
	if c.flavor != glibc && c.process == nil {
		s.needUniqueOrder()
	}
	c.Free(scratch, engine.Transient)
}

func (s *sorter) element(i uint64) value { return s.base.Add(s.place[i] * s.size) }

func (s *sorter) compare(i, j uint64) int64 {
	return s.order(s.Arg(3), append([]value{s.element(i), s.element(j)}, s.context...)...)
}

func (s *sorter) sortRange(low, high uint64) {
	if high-low < 2 {
		return
	}
	middle := low + (high-low)/2
	s.sortRange(low, middle)
	s.sortRange(middle, high)
	merged, left, right := s.merged[:0], low, middle
	for left < middle && right < high {
		if s.compare(left, right) <= 0 {
			merged, left = append(merged, s.place[left]), left+1
		} else {
			merged, right = append(merged, s.place[right]), right+1
		}
	}
	s.merged = append(merged, s.place[left:middle]...)
	if copy(s.place[low:], s.merged); s.size <= largestMoved {
		s.permute(low, right)
	}
}

// permute moves a range of elements to the places that the order gives them.
func (s *sorter) permute(low, high uint64) {
	for i := low; i < high; i++ {
		s.Copy(s.scratch.Add(i*s.size), s.element(i), s.size)
		s.place[i] = i
	}
	s.Copy(s.element(low), s.scratch.Add(low*s.size), (high-low)*s.size)
}

// needUniqueOrder refuses the call if another algorithm could leave the sorted array different.
func (s *sorter) needUniqueOrder() {
	for i := uint64(1); i < uint64(len(s.place)); i++ {
		// A subtraction that wraps can put all the neighbours in order, and yet go round in a circle.
		if !s.isOnlyOrder(i-1, i) || !s.isOnlyOrder(0, i) {
			s.need(glibc, "the order of elements that the comparison does not tell apart")
		}
	}
}

// isOnlyOrder reports whether element i is identical to j, or comes first even if the two trade
// places. That fails where a comparison breaks a tie by the order or the address of its arguments.
func (s *sorter) isOnlyOrder(i, j uint64) bool {
	if s.compare(i, j) >= 0 {
		return s.identical(i, j)
	}
	s.swap(i, j)
	reversed := s.compare(i, j) > 0
	s.swap(i, j)
	return reversed || s.identical(i, j)
}

func (s *sorter) swap(i, j uint64) {
	s.Copy(s.scratch, s.element(i), s.size)
	s.Copy(s.element(i), s.element(j), s.size)
	s.Copy(s.element(j), s.scratch, s.size)
}

func (s *sorter) identical(i, j uint64) bool {
	for at := range s.size {
		if s.Load(s.element(i).Add(at), 1) != s.Load(s.element(j).Add(at), 1) {
			return false
		}
	}
	return true
}

// writesNothing reports whether a function plainly changes no memory but its own variables.
func (c call) writesNothing(fn *ir.Global, seen map[*ir.Global]bool) bool {
	switch {
	case fn == nil || fn.Kind != ir.Function:
		return false
	case seen[fn] || fn.Attrs.Memory&ir.OnlyReads != 0:
		return true
	case !fn.Defined:
		return isReader(fn.Name)
	}
	seen[fn] = true
	body, err := fn.Body()
	c.Check(err)
	for _, block := range body.Blocks {
		for _, in := range block.Insts {
			switch in.Op {
			case ir.OpStore:
				if slot, ok := in.Args[1].(*ir.Inst); !ok || slot.Op != ir.OpAlloca {
					return false
				}
			case ir.OpCall, ir.OpInvoke:
				if callee, _ := in.Callee().(*ir.Global); !c.writesNothing(callee, seen) {
					return false
				}
			case ir.OpAtomicRMW, ir.OpCmpXchg:
				return false
			}
		}
	}
	return true
}

func isReader(name string) bool {
	switch name {
	case "strcmp", "strncmp", "strcasecmp", "strncasecmp", "memcmp", "strlen":
		return true
	}
	return false
}
