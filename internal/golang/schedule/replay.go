package schedule

import (
	"context"

	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// settle is [planner.evaluate], unless an earlier link has stored the outcome.
func (p *planner) settle(ctx context.Context, in *source.Initializer, once func(machine.Guess) (*run, error)) (*run, *Cause, error) {
	if p.journal == nil {
		return p.evaluate(in, once)
	}
	entry := p.journal.Next(in)
	if entry.Known != nil {
		if r, cause, err := p.replay(ctx, in, entry); r != nil || cause != nil || err != nil {
			p.tally.Replayed++
			return r, cause, err
		}
	}
	p.tally.Evaluated++
	r, cause, err := p.evaluate(in, once)
	if cause != nil {
		entry.Refused(replay.Refusal{Reason: cause.Reason, Detail: cause.Detail, UsesOwn: cause.usesOwn})
	} else if r != nil {
		err = entry.Folded(r.written, r.steps)
	}
	return r, cause, err
}

// replay returns nothing if the stored result cannot be data in this program, which may lack a symbol for it.
func (p *planner) replay(ctx context.Context, in *source.Initializer, entry *replay.Entry) (*run, *Cause, error) {
	if why := entry.Known.Refusal; why != nil {
		return nil, &Cause{Reason: why.Reason, Detail: why.Detail, usesOwn: why.UsesOwn}, entry.Replayed()
	}
	r, _, err := p.evaluate(in, func(machine.Guess) (r *run, err error) {
		r = &run{steps: entry.Known.Steps}
		if r.written, err = entry.Replay(ctx); err == nil {
			r.Result, err = p.reader.Recheck(r.written, entry.Targets())
		}
		return r, err
	})
	if r == nil {
		return nil, nil, err
	}
	return r, nil, entry.Replayed()
}

// A Tally counts the initializers that a plan has tried, and the functions that it has known by stored summaries.
type Tally struct{ Evaluated, Replayed, Summarized int }
