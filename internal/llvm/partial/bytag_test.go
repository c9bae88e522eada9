package partial

import (
	"math/rand/v2"
	"testing"

	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
)

func TestTagIndexAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var tags []memory.Tag
	for range 200 { // some share a slot, and some are far out
		slot, generation := random.Uint64N(1<<random.IntN(20)), random.Uint64N(3)
		tags = append(tags, memory.Tag(slot<<memlayout.SlotShift|generation<<memlayout.GenerationShift|memlayout.PointerKind))
	}
	var index tagIndex
	want := map[memory.Tag]*object{}
	for range 1000 {
		if tag := tags[random.IntN(len(tags))]; want[tag] != nil {
			index.remove(want[tag])
			delete(want, tag)
		} else {
			want[tag] = &object{tag: tag}
			index.add(want[tag], len(want)-1)
		}
		for _, tag := range tags {
			if got := index.get(tag); got != want[tag] {
				t.Fatalf("tag %#x has %v, want %v", tag, got, want[tag])
			}
		}
	}
}
