package memory_test

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/globalopt/globalopt/memory"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

// A reference is the obvious model of an object: one piece for each byte, in address order.
type reference []memory.Piece

// A pair is a memory and its reference, which every action changes alike.
type pair struct {
	m       *memory.Memory
	config  memory.Config
	objects []*memory.Object
	now     []reference
	saved   [][]reference
}

const objectSize = 4096 + 40 // so that accesses straddle a page

// smallSizes are those of objects that can do without a page.
var smallSizes = []uint64{32, 37, 128}

func newPair(t *rapid.T) *pair {
	p := &pair{config: memory.Config{PointerSize: rapid.SampledFrom([]uint64{8, 8, 8, 4, 2}).Draw(t, "pointer"), BigEndian: rapid.IntRange(0, 3).Draw(t, "order") == 2}}
	p.m = memory.New(p.config)
	heap, _ := p.m.Allocate(memory.Heap, objectSize, 16, nil)
	p.objects = []*memory.Object{p.m.Declare(objectSize, 16, memory.Open, nil, nil), heap}
	for _, size := range smallSizes {
		o, _ := p.m.Allocate(memory.Heap, size, 8, nil)
		p.objects = append(p.objects, o)
	}
	p.now = []reference{
		slices.Repeat(reference{{Size: 1}}, objectSize),
		slices.Repeat(reference{{Of: memory.Undef(), Size: 1}}, objectSize),
	}
	for _, size := range smallSizes {
		p.now = append(p.now, slices.Repeat(reference{{Of: memory.Undef(), Size: 1}}, int(size)))
	}
	return p
}

// place draws size bytes near an object's end, where a large one has a page boundary.
func (p *pair) place(t *rapid.T, size uint64) (memory.Value, reference) {
	i := len(p.objects) - 1 - rapid.IntRange(0, len(p.objects)-1).Draw(t, "object")
	end := p.objects[i].Size()
	offset := rapid.Uint64Range(end-min(end, 64), end-size).Draw(t, "offset")
	if rapid.Bool().Draw(t, "aligned") {
		offset &^= 7
	}
	return p.objects[i].Pointer().Add(offset), p.now[i][offset : offset+size]
}

func (p *pair) inOrder(pieces []memory.Piece) []memory.Piece {
	if pieces = slices.Clone(pieces); p.config.BigEndian {
		slices.Reverse(pieces)
	}
	return pieces
}

func must(t *rapid.T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (p *pair) store(t *rapid.T) {
	size := rapid.Uint64Range(1, 8).Draw(t, "size")
	v := memory.Bits(rapid.Uint64().Draw(t, "bits") >> (64 - 8*size))
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); kind {
	case 0, 1:
		size, v = p.config.PointerSize, p.objects[kind].Pointer().Add(v.Bits&0xfff)
	case 2:
		v = memory.Value{Tag: memory.NewTag(memory.Runtime, v.Bits&3)}
	case 3:
		v = memory.PartlyDefined(v.Bits, 0xffff_0f00_ff7f_00ff>>(v.Bits%4*8)&(1<<(8*size)-1))
	}
	at, want := p.place(t, size)
	must(t, p.m.Store(at, size, v))
	pieces := p.m.Pieces(v, size)
	copy(want, p.inOrder(pieces[:size]))
}

func (p *pair) load(t *rapid.T) {
	size := rapid.Uint64Range(1, 8).Draw(t, "size")
	at, want := p.place(t, size)
	got, err := p.m.Load(at, size)
	if must(t, err); got != p.m.Join(p.inOrder(want)) {
		t.Fatalf("loaded %+v, want the join of %+v", got, want)
	}
}

func (p *pair) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"store": p.store,
		"load":  p.load,
		"copy": func(t *rapid.T) {
			size := rapid.Uint64Range(0, 32).Draw(t, "size")
			to, dst := p.place(t, size)
			from, src := p.place(t, size)
			must(t, p.m.Copy(to, from, size))
			copy(dst, src)
		},
		"fill": func(t *rapid.T) {
			size, b := rapid.Uint64Range(0, 12).Draw(t, "size"), rapid.Byte().Draw(t, "byte")
			at, dst := p.place(t, size)
			must(t, p.m.Fill(at, b, size))
			copy(dst, slices.Repeat(reference{{Of: memory.Bits(uint64(b)), Size: 1}}, int(size)))
		},
		"begin": func(*rapid.T) {
			p.m.Begin()
			var saved []reference
			for _, r := range p.now {
				saved = append(saved, slices.Clone(r))
			}
			p.saved = append(p.saved, saved)
		},
		"end": func(t *rapid.T) {
			last := len(p.saved) - 1
			switch {
			case last < 0:
				t.Skip()
			case rapid.Bool().Draw(t, "commit"):
				p.m.Commit()
			default:
				p.m.Rollback()
				p.now = p.saved[last]
			}
			p.saved = p.saved[:last]
		},
		"": p.compare,
	}
}

func (p *pair) compare(t *rapid.T) {
	for i, o := range p.objects {
		for offset := o.Size() - min(o.Size(), 72); offset < o.Size(); offset++ {
			got, err := p.m.Load(o.Pointer().Add(offset), 1)
			if must(t, err); got != p.m.Join(p.now[i][offset:offset+1]) {
				t.Fatalf("byte %d of object %d is %+v, want %+v", offset, i, got, p.now[i][offset])
			}
		}
	}
}

func TestMemoryActsLikeAnArrayOfBytes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { t.Repeat(newPair(t).actions()) })
}

func TestFaults(t *testing.T) {
	m := memory.New(memory.Config{PointerSize: 8, Limit: 1 << 20})
	static := func(access memory.Access) memory.Value { return m.Declare(8, 8, access, nil, nil).Pointer() }
	block := func() *memory.Object {
		o, err := m.Allocate(memory.Heap, 8, 8, nil)
		if err != nil {
			t.Fatal(err)
		}
		return o
	}
	freed := block()
	dangling := freed.Pointer()
	m.Free(freed)
	fresh, pinned := block().Pointer(), static(memory.Open) // fresh takes the freed slot
	if err := m.Pin(pinned.Add(3), 1); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		name        string
		at          memory.Value
		load, store error
	}{
		{"null", memory.Value{}, memory.ErrNotPointer, memory.ErrNotPointer},
		{"straddling the end", fresh.Add(5), memory.ErrOutOfBounds, memory.ErrOutOfBounds},
		{"before the start", fresh.Add(1<<64 - 1), memory.ErrOutOfBounds, memory.ErrOutOfBounds},
		{"freed", dangling, memory.ErrDead, memory.ErrDead},
		{"constant", static(memory.ReadOnly), nil, memory.ErrReadOnly},
		{"fixed", static(memory.Fixed), nil, memory.ErrShared},
		{"shared", static(memory.Shared), memory.ErrShared, memory.ErrShared},
		{"over a pinned byte", pinned, memory.ErrShared, memory.ErrShared},
		{"beside a pinned byte", pinned.Add(4), nil, nil},
	} {
		if _, err := m.Load(tt.at, 4); !errors.Is(err, tt.load) {
			t.Errorf("%s: Load: %v, want %v", tt.name, err, tt.load)
		}
		if err := m.Store(tt.at, 4, memory.Bits(1)); !errors.Is(err, tt.store) {
			t.Errorf("%s: Store: %v, want %v", tt.name, err, tt.store)
		}
	}
}

func TestHugeObjectCostsWhatIsTouched(t *testing.T) {
	m := memory.New(memory.Config{PointerSize: 8, Limit: 4 << 20})
	o := m.Declare(1<<30, 1, memory.Open, nil, nil)
	if err := errors.Join(m.Fill(o.Pointer(), 0, 1<<30), m.Write(o.Pointer().Add(1<<29), []byte("x"))); err != nil {
		t.Fatal(err)
	}
	if err := m.Fill(o.Pointer(), 1, 1<<30); !errors.Is(err, memory.ErrLimit) {
		t.Errorf("filling it all: %v, want ErrLimit", err)
	}
}

func TestRollbackRevivesAndRemovesObjects(t *testing.T) {
	m := memory.New(memory.Config{PointerSize: 8})
	old, _ := m.Allocate(memory.Heap, 4, 4, nil)
	kept := old.Pointer()
	if err := m.Write(kept, []byte("kept")); err != nil {
		t.Fatal(err)
	}
	m.Begin()
	m.Free(old)
	young, _ := m.Allocate(memory.Heap, 4, 4, nil)
	undone := young.Pointer()
	m.Rollback()
	if data, err := m.Read(nil, kept, 4); err != nil || string(data) != "kept" {
		t.Errorf("the freed block holds %q, %v", data, err)
	}
	if m.Object(undone.Tag) != nil {
		t.Error("the block allocated since Begin is still there")
	}
}

func TestSnapshotOutlastsWrites(t *testing.T) {
	m := memory.New(memory.Config{PointerSize: 8})
	o := m.Declare(24, 8, memory.Open, nil, nil)
	p := o.Pointer()
	err := errors.Join(m.Write(p, []byte("abc")), m.Store(p.Add(9), 8, p.Add(2)))
	before, _ := m.Snapshot(o)
	err = errors.Join(err, m.Write(p.Add(1), []byte("X")))
	after, _ := m.Snapshot(o)
	if err != nil {
		t.Fatal(err)
	}
	var data []byte
	for _, run := range before.Data() {
		data = append(data, run...)
	}
	if got := bytes.TrimRight(data, "\x00"); string(got) != "abc" {
		t.Errorf("data = %q", got)
	}
	if got, want := slices.Collect(before.Tagged()), []memory.Cell{{Offset: 9, Size: 8, Value: p.Add(2)}}; !slices.Equal(got, want) {
		t.Errorf("tagged = %+v, want %+v", got, want)
	}
	changes := map[uint64]string{}
	for offset, run := range after.PlainChanges(before) {
		changes[offset] = string(run)
	}
	if len(changes) != 1 || changes[1] != "X" || after.Equal(before) {
		t.Errorf("changes = %v", changes)
	}
}

func TestSnapshotSince(t *testing.T) {
	const page = 4096
	m := memory.New(memory.Config{PointerSize: 8})
	o := m.Declare(3*page+16, 8, memory.Open, nil, nil)
	p := o.Pointer()
	err := errors.Join(m.Store(p, 8, p), m.Store(p.Add(2*page), 8, p))
	before, _ := m.Snapshot(o)
	// The first page is written, but stays as it was.
	err = errors.Join(err, m.Store(p, 8, p), m.Store(p.Add(page+8), 8, p.Add(1)), m.Store(p.Add(3*page+8), 8, p.Add(2)))
	after, _ := m.Snapshot(o)
	if err != nil {
		t.Fatal(err)
	}
	changed, offsets := after.Since(before)
	want := []memory.Cell{{Offset: 8, Size: 8, Value: p.Add(1)}, {Offset: page + 8, Size: 8, Value: p.Add(2)}}
	if got := slices.Collect(changed.Tagged()); !slices.Equal(got, want) || !slices.Equal(offsets, []int{page, 3 * page}) {
		t.Errorf("the pages at %v have %+v, want %+v", offsets, got, want)
	}
}
