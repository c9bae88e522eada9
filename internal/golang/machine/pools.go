package machine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// pools are the program's own values of sync.Pool, during one run. Each ends the run empty, as the
// collector may leave it at any time. That is allowed only for items that the run has borrowed, and
// that cost nothing but time to make again.
type pools struct {
	byAddress map[memory.Value]*pool
	making    []stretch // the calls of New in progress
}

type pool struct {
	private  []memory.Value   // like the runtime's, it is filled and emptied first
	shared   [][]memory.Value // the newest is taken first
	borrowed int
}

func (m *Machine) poolModel(in lower.Intrinsic) func(*engine.Call) {
	switch in.Op {
	case lower.PoolGet:
		return func(c *engine.Call) {
			item := m.pool(c).get()
			if item == nil {
				item, m.pools.making = make([]memory.Value, 2), append(m.pools.making, m.watcher.begin())
			}
			c.Return(item...)
		}
	case lower.PoolMade:
		return func(c *engine.Call) {
			last := len(m.pools.making) - 1
			if len(m.watcher.written(m.pools.making[last])) > 0 {
				c.Refuse(report.Concurrency, "uses a sync.Pool whose New has side effects")
			}
			m.pools.making = m.pools.making[:last]
		}
	case lower.PoolPut:
		return func(c *engine.Call) { m.pool(c).put(c, slices.Clone(c.Words(1))) }
	}
	return nil
}

// pool returns the one at the first argument, unless kept code may have put something in it.
func (m *Machine) pool(c *engine.Call) *pool {
	if c.Load(c.Arg(0), 1); len(m.maps.active) > 0 {
		refuseOrder(c, "its turns share a sync.Pool")
	}
	if m.pools.byAddress[c.Arg(0)] == nil {
		m.pools.byAddress[c.Arg(0)] = &pool{}
	}
	return m.pools.byAddress[c.Arg(0)]
}

func (p *pool) get() (item []memory.Value) {
	switch p.borrowed++; {
	case p.private != nil:
		item, p.private = p.private, nil
	case len(p.shared) > 0:
		item, p.shared = p.shared[len(p.shared)-1], p.shared[:len(p.shared)-1]
	}
	return item
}

func (p *pool) put(c *engine.Call, item []memory.Value) {
	switch p.borrowed--; {
	case p.borrowed < 0:
		c.Refuse(report.Concurrency, "fills a sync.Pool")
	case item[0].IsNull():
	case p.private == nil:
		p.private = item
	default:
		p.shared = append(p.shared, item)
	}
}
