package memory_test

import (
	"errors"
	"runtime"
	"testing"

	"github.com/globalopt/globalopt/memory"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A filler writes to a new block, given the address of an older one.
type filler func(m *memory.Memory, block *memory.Object, older memory.Value) error

func storeEvery(stride, offset uint64) filler {
	return func(m *memory.Memory, block *memory.Object, older memory.Value) (err error) {
		values := [...]memory.Value{older, block.Pointer()}
		for at := offset; at+8 <= block.Size() && err == nil; at += stride {
			err = m.Store(block.Pointer().Add(at), 8, values[at/stride%2])
		}
		return err
	}
}

func TestTheHostHoldsAtMostTwiceTheLimit(t *testing.T) {
	const limit = 4 << 20
	for name, tt := range map[string]struct {
		size uint64
		fill filler
	}{
		"tiny blocks":    {8, storeEvery(8, 0)},
		"small blocks":   {48, storeEvery(8, 0)},
		"torn and small": {48, storeEvery(8, 1)},
		"medium blocks":  {1000, storeEvery(8, 0)},
		"sparse pages":   {5000, storeEvery(2048, 0)},
		"torn pointers":  {256, storeEvery(8, 1)},
		"plain bytes": {1 << 16, func(m *memory.Memory, block *memory.Object, _ memory.Value) error {
			return m.Fill(block.Pointer(), 1, block.Size())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			m := memory.New(memory.Config{PointerSize: 8, Limit: limit})
			older := m.Declare(1, 1, memory.Open, nil, nil).Pointer()
			before := liveHeap()
			for range 2 { // the second round finds the room that the rollback gave back
				m.Begin()
				var err error
				for err == nil {
					var block *memory.Object
					if block, err = m.Allocate(memory.Heap, tt.size, 8, nil); err == nil {
						err = tt.fill(m, block, older)
					}
				}
				if held := liveHeap() - before; !errors.Is(err, memory.ErrLimit) || held > 2*limit+limit/16 || held < limit/2 {
					t.Errorf("the host holds %d bytes after %v", held, err)
				}
				if m.Rollback(); m.Used() > limit/32 {
					t.Errorf("%d bytes are in use after the rollback", m.Used())
				}
			}
		})
	}
}

func TestWhatIsFreedOrReplacedIsGivenBack(t *testing.T) {
	m := memory.New(memory.Config{PointerSize: 8, Limit: 1 << 20})
	table := m.Declare(1<<16, 8, memory.Open, nil, nil)
	var last *memory.Object
	for round := range 100 {
		m.Begin()
		block, err := m.Allocate(memory.Heap, 1<<16, 8, nil)
		if err == nil {
			err = errors.Join(m.Fill(block.Pointer(), 1, 1<<16), m.Fill(table.Pointer(), 1, 1<<16))
		}
		if err != nil {
			t.Fatalf("round %d: %v", round, err)
		}
		if last != nil {
			m.Free(last)
		}
		last = block
		m.Commit()
	}
}

func TestANodeOf32BytesTakesAtMost150(t *testing.T) {
	const nodes = 1<<16 + 1 // just after the table of objects has grown
	m := memory.New(memory.Config{PointerSize: 8})
	older := m.Declare(1, 1, memory.Open, nil, nil).Pointer()
	before := liveHeap()
	m.Begin()
	for range nodes {
		node, err := m.Allocate(memory.Heap, 32, 16, nil)
		if err == nil {
			err = storeEvery(8, 0)(m, node, older)
		}
		if err != nil {
			t.Fatal(err)
		}
		older = node.Pointer()
	}
	if held, charged := (liveHeap()-before)/nodes, m.Used()/nodes; held > 150 || charged > 150 {
		t.Errorf("the host holds %d bytes for each, and %d are charged", held, charged)
	}
	if m.Rollback(); m.Object(older.Tag) != nil {
		t.Error("a node has outlived the rollback")
	}
}
