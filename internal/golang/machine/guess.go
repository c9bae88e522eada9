package machine

import (
	"go/token"
	"iter"

	"github.com/globalopt/globalopt/memory"
)

// A Guess settles each [lower.Doubt] about a capacity, for one run. The zero Guess is that every
// array is on the heap. An initializer may fold only if [Machine.Alternatives] give the same result.
type Guess struct {
	policy  policy
	escapes map[choice]bool // these are on the heap whatever the policy
}

type policy uint8

const (
	onHeap policy = iota
	roomy         // every buffer on the stack is used
	tight         // a conversion from a string has no room to spare
	policyCount
)

// A choice is one making of an array that may stay on the stack.
type choice struct {
	site token.Pos
	nth  int
}

// doubts records where a run has relied on its guess.
type doubts struct {
	sites   map[token.Pos]site
	origins map[memory.Tag][]choice // of an array, and of those from which it has grown
	try     [policyCount]bool       // those that matter even if every array escapes
}

type site struct {
	choices int
	last    policy // it and those before it change the capacity
}

func (d *doubts) choose(pos token.Pos, last policy) choice {
	nth := d.sites[pos].choices
	d.sites[pos] = site{nth + 1, last}
	return choice{pos, nth}
}

// Alternatives returns the guesses under which the last run might have gone otherwise. An array
// that is among its results, or has grown into one that is, has certainly escaped.
func (m *Machine) Alternatives(results iter.Seq[*memory.Object]) (guesses []Guess) {
	escapes, try := map[choice]bool{}, m.doubts.try
	for o := range results {
		for _, origin := range m.doubts.origins[o.Pointer().Tag] {
			escapes[origin] = true
		}
	}
	for pos, site := range m.doubts.sites {
		for nth := range site.choices {
			if !escapes[choice{pos, nth}] {
				try[roomy], try[site.last] = true, true
			}
		}
	}
	for policy := roomy; policy < policyCount; policy++ {
		if try[policy] {
			guesses = append(guesses, Guess{policy, escapes})
		}
	}
	return guesses
}
