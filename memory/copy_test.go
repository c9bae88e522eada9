package memory_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/globalopt/globalopt/memory"
)

func TestOverlappingCopiesAcrossPages(t *testing.T) {
	const size = 2*4096 + 200
	rapid.Check(t, func(t *rapid.T) {
		m := memory.New(memory.Config{PointerSize: 8, BigEndian: rapid.Bool().Draw(t, "big-endian")})
		o, other := m.Declare(size, 8, memory.Open, nil, nil), m.Declare(1, 1, memory.Open, nil, nil)
		for at := uint64(0); at+8 <= size; at += 8 {
			values := [...]memory.Value{o.Pointer().Add(at), memory.Bits(at), other.Pointer(), memory.Undef(), memory.Bits(^at)}
			must(t, m.Store(o.Pointer().Add(at), 8, values[at/8%5]))
		}
		bytes := func() (all []memory.Piece) {
			for at := range uint64(size) {
				v, err := m.Load(o.Pointer().Add(at), 1)
				must(t, err)
				all = append(all, m.Pieces(v, 1)[0])
			}
			return all
		}
		want, step := bytes(), rapid.SampledFrom([]uint64{1, 8}).Draw(t, "step")
		to, from := step*rapid.Uint64Range(0, 4200/step).Draw(t, "to"), step*rapid.Uint64Range(0, 4200/step).Draw(t, "from")
		n := size - max(to, from) - rapid.Uint64Range(0, 4096).Draw(t, "left")
		must(t, m.Copy(o.Pointer().Add(to), o.Pointer().Add(from), n))
		if copy(want[to:], want[from:from+n]); !slices.Equal(bytes(), want) {
			t.Fatal("the bytes differ from those of Go's copy")
		}
	})
}
