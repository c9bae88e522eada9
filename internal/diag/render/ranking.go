package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/report"
)

// How much of the ranking is shown. The listing before it has everything.
const (
	shownRoots   = 10
	shownWaiters = 5
)

// A holdup is an initializer that is kept for a cause of its own, and those that wait on it.
type holdup struct {
	origin
	steps   uint64 // of the listed initializers among them
	waiters []report.Constructor
}

type origin struct {
	root  report.Symbol
	cause report.Root
}

// holdups returns the costliest first.
func holdups(r *report.Report) (list []*holdup) {
	byRoot := map[origin]*holdup{}
	for _, c := range r.Constructors {
		if len(c.Causes) == 0 {
			continue
		}
		first := c.Causes[0]
		key := origin{cmp.Or(first.RootInitializer, c.Symbol), cmp.Or(first.Root, report.Root{Reason: first.Reason, Detail: first.Detail})}
		h := byRoot[key]
		if h == nil {
			h = &holdup{origin: key}
			byRoot[key], list = h, append(list, h)
		}
		if h.steps += c.StepsLeft; key.root != c.Symbol {
			h.waiters = append(h.waiters, c)
		}
	}
	slices.SortStableFunc(list, func(a, b *holdup) int { return cmp.Compare(b.steps, a.steps) })
	return list
}

// ranking lists the root causes by all that each keeps at start-up.
func ranking(out *strings.Builder, r *report.Report) {
	list := holdups(r)
	if len(list) > 0 {
		out.WriteString("# left at start-up, the costliest first\n")
	}
	for i, h := range list[:min(len(list), shownRoots)] {
		out.WriteString(Printable(fmt.Sprintf("%d. about %s: %s: %s: %s: %s", i+1, plural(h.steps, "step"), h.root.Declared, h.root.Name, h.cause.Reason, h.cause.Detail)) + "\n")
		slices.SortStableFunc(h.waiters, func(a, b report.Constructor) int { return cmp.Compare(b.StepsLeft, a.StepsLeft) })
		for _, c := range h.waiters[:min(len(h.waiters), shownWaiters)] {
			out.WriteString(Printable(fmt.Sprintf("   keeps %s: %s: about %s", c.Declared, c.Name, plural(c.StepsLeft, "step"))) + "\n")
		}
		if more := len(h.waiters) - shownWaiters; more > 0 {
			fmt.Fprintf(out, "   and %d more\n", more)
		}
	}
	if more := len(list) - shownRoots; more > 0 {
		fmt.Fprintf(out, "and %s\n", plural(more, "more cause"))
	}
}

// heapRanking lists the initializers that have folded, but whose results still cost allocations.
func heapRanking(out *strings.Builder, r *report.Report) {
	list := slices.DeleteFunc(slices.Clone(r.Constructors), func(c report.Constructor) bool { return c.RebuiltBlocks == 0 })
	if len(list) > 0 {
		fmt.Fprintf(out, "# %s put back on the heap at start-up, the most first\n", plural(rebuiltBlocks(r), "object"))
	}
	slices.SortStableFunc(list, func(a, b report.Constructor) int { return b.RebuiltBlocks - a.RebuiltBlocks })
	for _, c := range list[:min(len(list), shownRoots)] {
		out.WriteString(Printable(fmt.Sprintf("%s: %s: %s", c.Declared, c.Name, plural(c.RebuiltBlocks, "object"))) + "\n")
	}
	if more := len(list) - shownRoots; more > 0 {
		fmt.Fprintf(out, "and %s\n", plural(more, "more initializer"))
	}
}
