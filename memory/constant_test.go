package memory_test

import (
	"errors"
	"testing"

	"github.com/globalopt/globalopt/memory"
)

// A small constant is read from a copy, which must not outlast a change to the object.
func TestASmallConstantShowsEveryChange(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(*memory.Memory, *memory.Object) error
		want   uint64
		err    error
	}{
		"none":  {func(*memory.Memory, *memory.Object) error { return nil }, 7, nil},
		"store": {func(m *memory.Memory, o *memory.Object) error { return m.Store(o.Pointer(), 4, memory.Bits(8)) }, 0, memory.ErrReadOnly},
		"fill":  {func(m *memory.Memory, o *memory.Object) error { return m.Fill(o.Pointer(), 1, 4) }, 0, memory.ErrReadOnly},
		"copy":  {func(m *memory.Memory, o *memory.Object) error { return m.Copy(o.Pointer(), o.Pointer().Add(8), 8) }, 0, memory.ErrReadOnly},
		"pin":   {func(m *memory.Memory, o *memory.Object) error { return m.Pin(o.Pointer(), 1) }, 0, memory.ErrShared},
		"share": {func(m *memory.Memory, o *memory.Object) error { m.SetAccess(o, memory.Shared); return nil }, 0, memory.ErrShared},
		"open": {func(m *memory.Memory, o *memory.Object) error {
			m.SetAccess(o, memory.Open)
			defer m.SetAccess(o, memory.ReadOnly)
			return m.Store(o.Pointer(), 4, memory.Bits(8))
		}, 8, nil},
	} {
		t.Run(name, func(t *testing.T) {
			m := memory.New(memory.Config{PointerSize: 8})
			o := m.Declare(20, 8, memory.ReadOnly, nil, func(o *memory.Object) error {
				return errors.Join(m.Store(o.Pointer(), 4, memory.Bits(7)), m.Store(o.Pointer().Add(8), 8, o.Pointer().Add(3)))
			})
			for range 2 { // the first load fills it
				if p, err := m.Load(o.Pointer().Add(8), 8); p != o.Pointer().Add(3) || err != nil {
					t.Fatalf("the pointer is %v: %v", p, err)
				}
			}
			m.Begin()
			var got memory.Value
			err := tt.change(m, o)
			if err == nil {
				got, err = m.Load(o.Pointer(), 4)
			}
			if got != memory.Bits(tt.want) || !errors.Is(err, tt.err) {
				t.Errorf("got %v and %v, want %d and %v", got, err, tt.want, tt.err)
			}
			m.Rollback()
			if got, err := m.Load(o.Pointer(), 4); got != memory.Bits(7) || err != nil {
				t.Errorf("after a rollback: got %v and %v", got, err)
			}
		})
	}
}
