package machine

import (
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A loop is a range over a map of several entries. Its turns are taken in one order, and it is
// refused unless every order is bound to leave the same: no turn may write what another uses.
//
// So a turn may write only to the objects that it has made, and to keys of maps that no other turn
// touches. It may also take a lock, if it leaves the object that has the lock as it found it. The
// translation has checked the loop's registers and the rest of its frame.
type loop struct {
	state   memory.Value // the address by which the code knows it
	over    *Map
	keys    []string
	turn    int // counts from 1
	stretch     // of the present turn

	collected map[memory.Tag]bool                 // arrays that are sorted afterwards
	locked    map[*memory.Object]*memory.Snapshot // as the present turn has found them, if that is known
	byKey     map[mapKey]users
	byMap     map[*Map]users // a read is of all keys, and a write of some
}

type mapKey struct {
	table *Map
	key   string
}

// users records which turn has read something and which has written it: none, one, or severalTurns.
type users struct{ reader, writer int }

const severalTurns = -1

// with adds a use by a turn.
func (u users) with(turn int, how use) users {
	who := &u.reader
	if how == writing {
		who = &u.writer
	}
	if *who == 0 || *who == turn {
		*who = turn
	} else {
		*who = severalTurns
	}
	return u
}

// crosses reports whether one turn has read what another has written.
func (u users) crosses() bool {
	return u.reader != 0 && u.writer != 0 && (u.reader != u.writer || u.reader == severalTurns)
}

func refuseOrder(c *engine.Call, why string) {
	c.Refuse(report.MapOrder, "ranges over a map, and %s", why)
}

const turnsShareKey = "one turn writes an entry that another uses"

func (l *loop) useKey(c *engine.Call, t *Map, key string, how use) {
	u := l.byKey[mapKey{t, key}].with(l.turn, how)
	l.byKey[mapKey{t, key}] = u
	if how == writing {
		l.byMap[t] = l.byMap[t].with(l.turn, writing)
	}
	if u.crosses() || u.writer == severalTurns || l.byMap[t].crosses() || how == writing && t == l.over && key != l.keys[l.turn-1] {
		refuseOrder(c, turnsShareKey)
	}
}

func (l *loop) useAll(c *engine.Call, t *Map, how use) {
	if l.byMap[t] = l.byMap[t].with(l.turn, reading); how == writing || l.byMap[t].crosses() {
		refuseOrder(c, turnsShareKey)
	}
}

// loops are those in progress.
type loops struct {
	active    []*loop // outermost first
	sortsNext bool    // see [lower.SortRange]
	sorted    *loop   // the one that needs no check for that reason

	unvisited map[memory.Value][]*memory.Object // by the state of each loop that is not checked
}

// loopsYoungerThan returns the loops whose present turns began after the first argument, a map, was made.
func (m *mapState) loopsYoungerThan(c *engine.Call) []*loop {
	if len(m.active) == 0 || c.Arg(0).IsNull() {
		return nil
	}
	born, first := c.Object(c.Arg(0)).Born(), 0
	for first < len(m.active) && m.active[first].start <= born {
		first++
	}
	return m.active[first:]
}

func (m *mapState) checkInsertion(c *engine.Call, t *Map) {
	if slices.ContainsFunc(m.active, func(l *loop) bool { return l.over == t }) {
		refuseOrder(c, "adds to it meanwhile")
	}
}

func (m *mapState) loopModel(in lower.Intrinsic) func(*engine.Call) {
	switch in.Op {
	case lower.MapNext:
		return m.next
	case lower.ReflectNext:
		return m.reflectNext
	case lower.LeaveRange:
		return func(c *engine.Call) {
			if m.loopAt(c.Arg(0)) != nil || m.sorted != nil && m.sorted.state == c.Arg(0) {
				refuseOrder(c, "stops before its end")
			}
		}
	case lower.Collect:
		return func(c *engine.Call) {
			if l := m.loopAt(c.Arg(0)); l != nil {
				l.collected[c.Arg(1).Tag] = true
			}
		}
	case lower.SortRange:
		return func(*engine.Call) { m.sortsNext = true }
	}
	return nil
}

func (m *mapState) loopAt(state memory.Value) *loop {
	for _, l := range m.active {
		if l.state == state {
			return l
		}
	}
	return nil
}

// next returns the entry for a loop's next turn. The loop's state is that of the turn before, or nil.
func (m *mapState) next(c *engine.Call) {
	if m.running.estimating {
		c.Return(m.nextInOrder(c))
		return
	}
	state := c.Arg(1)
	l, previous := m.loopAt(state), c.LoadPointer(state)
	switch {
	case l != nil:
		m.endTurn(c, l)
	case m.sorted != nil:
		l = m.sorted
	default:
		t, isSorted := m.whole(c, reading), m.sortsNext
		if m.sortsNext = false; t.Len() <= 1 || !previous.IsNull() {
			c.Return(onlyEntry(c, t, previous))
			return
		}
		l = &loop{state: state, over: t, keys: t.keysSince(0), collected: map[memory.Tag]bool{}, byKey: map[mapKey]users{}, byMap: map[*Map]users{}}
		if isSorted {
			m.sorted = l
		} else if m.active = append(m.active, l); c.Uint(2) == 0 {
			refuseOrder(c, "a local variable may depend on the order")
		}
	}
	c.Return(m.beginTurn(c, l))
}

// onlyEntry serves a loop that has no choice of order.
func onlyEntry(c *engine.Call, t *Map, previous memory.Value) (next memory.Value) {
	for _, e := range t.entries {
		switch p := e.object.Pointer(); {
		case t.Len() > 1 || !previous.IsNull() && previous != p:
			refuseOrder(c, "adds to it meanwhile")
		case previous.IsNull():
			next = p
		}
	}
	return next
}

func (m *mapState) beginTurn(c *engine.Call, l *loop) memory.Value {
	switch l.turn++; {
	case l.turn > len(l.keys) && l == m.sorted:
		m.sorted = nil
		return memory.Value{}
	case l.turn > len(l.keys):
		m.active = m.active[:len(m.active)-1]
		return memory.Value{}
	case l != m.sorted:
		l.stretch, l.locked = m.watcher.begin(), map[*memory.Object]*memory.Snapshot{}
		l.useKey(c, l.over, l.keys[l.turn-1], reading)
	}
	return l.over.entries[l.keys[l.turn-1]].object.Pointer()
}

func (m *mapState) endTurn(c *engine.Call, l *loop) {
	for _, o := range m.watcher.written(l.stretch) {
		_, isMap := o.Owner.(*Map)
		a, _ := o.Owner.(*Allocation)
		if !isMap && (a == nil || !a.IsEntry) && !l.collected[o.Pointer().Tag] && !m.isRestored(l, o) {
			refuseOrder(c, "a turn writes to memory that the others can reach")
		}
	}
}

// noteLock comes before an atomic operation on a part of an object.
func (m *mapState) noteLock(o *memory.Object) {
	for _, l := range m.active {
		if _, seen := l.locked[o]; seen || o.Born() >= l.start {
			continue
		}
		if l.locked[o] = nil; !slices.Contains(m.watcher.written(l.stretch), o) {
			l.locked[o], _ = m.Memory.Snapshot(o) // without one the turn is refused
		}
	}
}

func (m *mapState) isRestored(l *loop, o *memory.Object) bool {
	now, err := m.Memory.Snapshot(o)
	return err == nil && l.locked[o] != nil && now.Equal(l.locked[o])
}

// nextInOrder takes the entries that there were at the start of a loop, oldest first.
func (m *mapState) nextInOrder(c *engine.Call) (next memory.Value) {
	state := c.Arg(1)
	if c.LoadPointer(state).IsNull() {
		m.unvisited[state] = m.whole(c, reading).Entries()
	}
	if left := m.unvisited[state]; len(left) > 0 {
		next, m.unvisited[state] = left[0].Pointer(), left[1:]
	}
	return next
}

// reflectNext has no loop that could be checked, so it serves only a caller that is known to sort.
func (m *mapState) reflectNext(c *engine.Call) {
	t, next := m.whole(c, reading), memory.Value{}
	switch {
	case t.Len() == 0:
	case m.running.estimating || m.callerSorts(c, t.Entry.Field(0).Type()):
		next = m.nextInOrder(c)
	case t.Len() > 1:
		c.Refuse(report.MapOrder, "ranges over a map by reflection")
	default:
		next = onlyEntry(c, t, c.LoadPointer(c.Arg(1)))
	}
	if next.IsNull() {
		c.Return(next, next)
	} else {
		c.Return(next, next.Add(uint64(m.Offset(t.Entry, 1))))
	}
}

func (m *mapState) callerSorts(c *engine.Call, key types.Type) bool {
	for i := len(c.Machine.Calls) - 1; i >= 0; i-- {
		code, ok := m.Meaning(c.Machine.Calls[i].Func()).(lower.Code)
		if !ok {
			break
		}
		if pkg := m.Program.DeclaringPackage(code.Function); pkg == nil || pkg.Path != "reflect" {
			return pkg != nil && pkg.Standard && gc.SortsEntries(code.String(), key)
		}
	}
	return false
}
