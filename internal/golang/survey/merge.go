package survey

import (
	"go/token"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/schedule"
)

// A place is the same for an initializer in every program that has it.
type place struct {
	importPath string
	position   token.Position
}

// A share is how much of something is left for run time.
type share int

const (
	nothing share = iota
	some
	all
)

func leftOf(o schedule.Outcome) share {
	switch {
	case o.Kept == nil:
		return nothing
	case o.IsSplit():
		return some
	}
	return all
}

// A merger keeps, for each place, the item of the first program that leaves the most.
type merger[T any] struct {
	order   []*entry[T]
	byPlace map[place]*entry[T]
}

type entry[T any] struct {
	plain, named T // the second says which program it is about
	left         share
	differs      bool
}

func (m *merger[T]) add(at place, left share, plain, named T) {
	switch old := m.byPlace[at]; {
	case old == nil:
		if m.byPlace == nil {
			m.byPlace = map[place]*entry[T]{}
		}
		m.byPlace[at] = &entry[T]{plain: plain, named: named, left: left}
		m.order = append(m.order, m.byPlace[at])
	case left > old.left:
		*old = entry[T]{plain, named, left, true}
	case left < old.left:
		old.differs = true
	}
}

func (m *merger[T]) items() (list []T) {
	for _, e := range m.order {
		if e.differs {
			list = append(list, e.named)
		} else {
			list = append(list, e.plain)
		}
	}
	return list
}

// causeIn returns a copy of a cause that names the command which has it.
func causeIn(command string, cause *schedule.Cause) *schedule.Cause {
	if cause == nil || command == "" {
		return cause
	}
	named := *cause
	named.Detail += ", when linked into " + command
	return &named
}

func outcomeIn(command string, o schedule.Outcome) schedule.Outcome {
	o.Kept, o.Pieces = causeIn(command, o.Kept), slices.Clone(o.Pieces)
	for i, piece := range o.Pieces {
		o.Pieces[i] = outcomeIn(command, piece)
	}
	return o
}
