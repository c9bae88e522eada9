package machine

import (
	"errors"
	"go/token"
	"iter"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/memory"
)

// A Guess answers each [lower.Doubt] about a capacity, for one run. The zero Guess is that every
// array is on the heap. An initializer may fold only if all its [Trials] give the same result.
type Guess struct {
	policy  policy
	noticed map[choice]policy // these have a policy of their own
	escapes map[choice]bool   // these are on the heap whatever the policy; nil in a first run
}

type policy uint8

const (
	onHeap policy = iota
	roomy         // every buffer on the stack is used
	tight         // a conversion from a string has no room to spare
)

// A choice is one making of an array whose capacity is in doubt.
type choice struct {
	site    token.Pos
	nth     int
	last    policy // it and those before it change the capacity
	inlines bool   // the doubt is about inlining, and so remains if the array escapes
	passed  bool   // it may be in the frame of a statement that only passes its operands on
}

func (g Guess) policyOf(c choice) policy {
	if own, ok := g.noticed[c]; ok {
		return own
	} else if g.escapes[c] {
		return onHeap
	}
	return g.policy
}

// overlooks reports whether a choice is in doubt, and is taken to go unnoticed.
func (g Guess) overlooks(c choice) bool {
	_, noticed := g.noticed[c]
	return !noticed && !g.escapes[c]
}

// doubts records where a run has relied on its guess.
type doubts struct {
	made     []choice
	counts   map[token.Pos]int
	origins  map[memory.Tag][]choice // of an array, and of those from which it has grown
	outgrown []*memory.Object        // and closed, so that any further use is refused
	noticed  []choice                // though the guess overlooks them
	opened   map[opening]bool
}

// An opening is an append that takes a buffer, with the call of its function.
type opening struct {
	site token.Pos
	call *ir.Inst
}

func (m *Machine) choose(site token.Pos, last policy, inlines bool) choice {
	d := &m.doubts
	c := choice{site, d.counts[site], last, inlines, source.SetsOperands(m.running.Func) && m.mayAllBeInlined()}
	d.counts[site]++
	d.made = append(d.made, c)
	return c
}

// mayAllBeInlined reports whether the calls in progress may share the frame of the first.
func (m *Machine) mayAllBeInlined() bool {
	for i := 1; i < len(m.engine.Calls); i++ {
		if code, ok := m.Meaning(m.engine.Calls[i].Func()).(lower.Code); ok && !m.Program.MayInline(code.Function) {
			return false
		}
	}
	return true
}

// notice records that the capacity of an array may have made a difference.
func (m *Machine) notice(array memory.Tag) {
	for _, c := range m.doubts.origins[array] {
		if d := &m.doubts; m.guess.overlooks(c) && len(d.noticed) < maxTrials && !slices.Contains(d.noticed, c) {
			d.noticed = append(d.noticed, c)
		}
	}
}

// outgrow closes an array that an append has left. To use it again is to notice that it was too small.
func (m *Machine) outgrow(array memory.Tag) {
	if m.guess.escapes != nil && slices.ContainsFunc(m.doubts.origins[array], m.guess.overlooks) {
		o := m.Memory.Object(array)
		m.Memory.SetAccess(o, memory.Shared)
		m.doubts.outgrown = append(m.doubts.outgrown, o)
	}
}

// reopen undoes outgrow at the end of a run, and notes whether that is what ended it.
func (m *Machine) reopen(err error) {
	refusal, _ := errors.AsType[*engine.Refusal](err)
	for _, o := range m.doubts.outgrown {
		m.Memory.SetAccess(o, memory.Open)
		if refusal != nil && refusal.Object == o.Pointer().Tag {
			m.notice(refusal.Object)
		}
	}
}

// Trials are the guesses under which a first run might have gone otherwise.
//
// A run that neither sees an array's capacity nor uses it once it is outgrown goes as it would if
// the array had no end. Choices of which that is so under each policy cannot affect one another,
// and are tried all at once. The others are noticed, and are tried in every mixture.
type Trials struct {
	machine  *Machine
	escapes  map[choice]bool
	policies int // how many make a difference
	noticed  []choice
}

// maxTrials bounds the runs for one set of noticed choices.
const maxTrials = 48

// Trials returns nil if the last run had no doubts. An array that is among its results, or has
// grown into one that is, has certainly escaped, unless the results are operands.
func (m *Machine) Trials(results iter.Seq[*memory.Object]) *Trials {
	t := &Trials{machine: m, escapes: map[choice]bool{}}
	for o := range results {
		for _, origin := range m.doubts.origins[o.Pointer().Tag] {
			t.escapes[origin] = !origin.inlines && !origin.passed
		}
	}
	last := onHeap
	for _, c := range m.doubts.made {
		if !t.escapes[c] {
			last = max(last, c.last)
		}
	}
	if t.policies = int(last) + 1; last == onHeap {
		return nil
	}
	return t
}

// Guesses returns nil if there are too many. The last is that every array is on the heap.
func (t *Trials) Guesses() []Guess {
	count := t.policies
	for _, c := range t.noticed {
		if count *= int(c.last) + 1; count > maxTrials {
			return nil
		}
	}
	guesses := make([]Guess, count)
	for i := range guesses {
		// The digits of this number are the policies.
		n := count - 1 - i
		guesses[i] = Guess{policy(n % t.policies), map[choice]policy{}, t.escapes}
		n /= t.policies
		for _, c := range t.noticed {
			guesses[i].noticed[c], n = policy(n%(int(c.last)+1)), n/(int(c.last)+1)
		}
	}
	return guesses
}

// Widen reports whether the last run noticed a choice that the guesses took to go unnoticed. If
// so that run shows nothing, and there are now more guesses. results is nil if the run has failed.
func (t *Trials) Widen(results iter.Seq[*memory.Object]) bool {
	if results != nil {
		for o := range results { // one shows its capacity, in which two choices may cancel out
			origins := t.machine.doubts.origins[o.Pointer().Tag]
			if len(slices.DeleteFunc(slices.Clone(origins), func(c choice) bool { return t.escapes[c] })) > 1 {
				t.machine.notice(o.Pointer().Tag)
			}
		}
	}
	t.noticed = append(t.noticed, t.machine.doubts.noticed...)
	return len(t.machine.doubts.noticed) > 0
}
