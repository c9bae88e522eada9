package engine

import (
	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

// A load that misses the host's caches takes a hundred times as long as one that hits, so steps
// alone do not bound the time of a loop that jumps about in a large heap. Counting every access
// would slow all loops. Instead a short stretch is watched now and then, and its share of far
// accesses is charged for the whole interval. No clock is read, so the charge is the same on any host.
const (
	surveyInterval   = 1 << 22 // steps
	surveyLength     = 1 << 12
	cachedBytes      = 512 << 10 // a smaller memory is not surveyed
	pageMissEffort   = 12
	objectMissEffort = 30 // the object, its slot and its bytes all miss
	hopEffort        = 1  // from one small object to another that is recent
	recentBits       = 10
)

// A survey prices the accesses that go to no recent neighbourhood.
type survey struct {
	start  uint64 // the step at which the next or the present one begins
	effort uint64
	active bool
	last   memory.Tag
	recent *[1 << recentBits]uint64
}

// scheduleSurvey drops the present survey, if any, and sets the start of the next.
func (m *core) scheduleSurvey() {
	m.survey = survey{start: m.Charged() + surveyInterval, recent: m.survey.recent}
}

// stepsToSurvey begins a survey if one is due, and returns how many steps may run before the next.
func (m *core) stepsToSurvey() uint64 {
	s := &m.survey
	if m.Charged() > s.start && !s.active {
		if m.Memory.Used() < cachedBytes || m.Config.Process || m.observer != nil {
			m.scheduleSurvey()
		} else {
			s.start, s.active = m.Charged(), true
		}
	}
	if s.active {
		return surveyInterval
	}
	return s.start - m.Charged()
}

// advanceSurveying is [Machine.advance] during a survey.
func (m *Machine) advanceSurveying() {
	for s := &m.survey; m.Charged() < s.start+surveyLength; {
		switch o, regs := resume(m.Top()); o.Code {
		case regcode.Load, regcode.Store:
			s.visit(o.A.In(regs).Add(uint64(o.T)))
		case regcode.LoadIndex, regcode.StoreIndex:
			s.visit(Value{Tag: o.A.In(regs).Tag, Bits: o.address(o.A.In(regs), o.B.In(regs))})
		}
		if !dispatch[oneOp](m) {
			return
		}
	}
	m.Exert(m.survey.effort * (surveyInterval / surveyLength))
	m.scheduleSurvey()
	m.Granted, m.Fuel = m.Charged()-1, -1 // so that the next share of fuel ends at the next survey
}

// visit notes an access. A neighbourhood is a page, or a few objects that were made in a row.
func (s *survey) visit(p Value) {
	const (
		neighbours = 8
		scatter    = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	)
	if s.recent == nil {
		s.recent = new([1 << recentBits]uint64)
	}
	place := (uint64(p.Tag)>>memlayout.SlotShift/neighbours<<32 + p.Bits>>memlayout.PageShift) * scatter
	entry := &s.recent[place>>(64-recentBits)]
	switch {
	case *entry == place:
		if p.Tag != s.last && p.Tag.Region() == memory.Heap && p.Bits>>memlayout.PageShift == 0 {
			s.effort += hopEffort
		}
	case p.Bits>>memlayout.PageShift > 0:
		s.effort += pageMissEffort
	default:
		s.effort += objectMissEffort
	}
	*entry, s.last = place, p.Tag
}
