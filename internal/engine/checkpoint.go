package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/regcode"
	"github.com/globalopt/globalopt/internal/engine/runstate"
)

// Torn reports whether the instruction that was just refused had already changed something.
// Only a rollback can then continue.
func (m *core) Torn() bool { return m.torn }

// A Checkpoint is the stack at one moment. Memory keeps its own.
type Checkpoint struct {
	progress runstate.Progress
	frames   []Frame
	size     uint64 // in bytes
}

// frameCost is about the size of a [Frame], and the same on every host.
const frameCost = 128

// Event returns the number of the last event before the checkpoint.
func (c *Checkpoint) Event() uint64 { return c.progress.Events }

// Save copies the stack.
func (m *core) Save() *Checkpoint {
	c := &Checkpoint{progress: m.Progress, frames: slices.Clone(m.Calls)}
	c.progress.Allocas, c.size = slices.Clone(m.Allocas), uint64(len(m.Allocas))*8
	for i := range c.frames {
		regs := slices.Clone(c.frames[i].Regs())
		c.frames[i].First = &regs[0]
		c.size += uint64(len(regs))*regcode.ValueSize + frameCost
	}
	m.Memory.Hold(c.size)
	m.Exert(c.size / bytesPerStep)
	return c
}

// Restore returns the stack and the step count to a checkpoint. The caller rolls memory back.
func (m *Machine) Restore(c *Checkpoint) {
	for _, f := range m.Calls {
		f.Fn.Active = 0
	}
	m.Calls = m.Calls[:0]
	for _, f := range c.frames {
		saved := f.Regs()
		f.First = f.Fn.Pool[f.Fn.Active]
		f.Fn.Active++
		copy(f.Regs(), saved)
		m.Calls = append(m.Calls, f)
	}
	effort := m.effortAfterUndoing(c.progress.Exerted)
	m.Progress, m.Floor, m.nesting, m.torn = c.progress, 0, 0, false
	m.Exert(effort - m.Exerted + c.size/bytesPerStep)
	m.Allocas = slices.Clone(c.progress.Allocas)
	m.lastTick = m.Charged()
	m.scheduleSurvey()
}
