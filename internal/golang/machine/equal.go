package machine

import (
	"bytes"
	"encoding/binary"
	"go/types"
	"math"
	"reflect"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A key is an encoding of values under which equal values, and only those, have the same bytes.
type key struct {
	*Machine
	call  *engine.Call
	bytes []byte
	nan   bool // the value equals nothing, not even itself
}

func (m *Machine) equal(c *engine.Call, t types.Type, p, q memory.Value) bool {
	// A difference in length or dynamic type decides before the contents can cost time or panic.
	word := uint64(m.Word)
	switch {
	case types.IsInterface(t) && c.LoadPointer(p).IsNull() != c.LoadPointer(q).IsNull():
		return false
	case types.IsInterface(t) && !c.LoadPointer(p).IsNull():
		if m.dynamicType(c, c.LoadPointer(p)) != m.dynamicType(c, c.LoadPointer(q)) {
			return false
		}
	case gc.KindOf(t) == reflect.String && c.LoadUint(p.Add(word), word) != c.LoadUint(q.Add(word), word):
		return false
	}
	left, right := key{Machine: m, call: c}, key{Machine: m, call: c}
	left.add(t, p)
	right.add(t, q)
	return !left.nan && bytes.Equal(left.bytes, right.bytes)
}

func (k *key) number(n uint64) { k.bytes = binary.AppendUvarint(k.bytes, n) }

func (k *key) add(t types.Type, p memory.Value) {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		k.addBasic(u, p)
	case *types.Pointer, *types.Chan:
		k.addAddress(k.call.LoadPointer(p))
	case *types.Interface:
		k.addInterface(p)
	case *types.Array:
		for i := range u.Len() {
			k.add(u.Elem(), p.Add(uint64(i*k.Size(u.Elem()))))
		}
	case *types.Struct:
		for i := range u.NumFields() {
			if u.Field(i).Name() != "_" {
				k.add(u.Field(i).Type(), p.Add(uint64(k.Offset(u, i))))
			}
		}
	}
}

func (k *key) addBasic(t *types.Basic, p memory.Value) {
	size := uint64(k.Size(t))
	switch {
	case t.Kind() == types.UnsafePointer:
		k.addAddress(k.call.LoadPointer(p))
	case t.Info()&types.IsString != 0:
		length := k.call.LoadUint(p.Add(size/2), size/2)
		k.number(length)
		k.bytes = append(k.bytes, read(k.call, k.call.LoadPointer(p), length)...)
	case t.Info()&types.IsComplex != 0:
		k.addFloat(p, size/2)
		k.addFloat(p.Add(size/2), size/2)
	case t.Info()&types.IsFloat != 0:
		k.addFloat(p, size)
	default:
		k.number(k.call.LoadUint(p, size))
	}
}

func (k *key) addFloat(p memory.Value, size uint64) {
	bits := k.call.LoadUint(p, size)
	x := math.Float64frombits(bits)
	if size == 4 {
		x = float64(math.Float32frombits(uint32(bits)))
	}
	if k.nan = k.nan || math.IsNaN(x); x == 0 {
		bits = 0
	}
	k.number(bits)
}

func (k *key) addAddress(p memory.Value) {
	if !p.IsNull() {
		o := k.Memory.Object(p.Tag)
		if o == nil || p.Bits >= o.Size() || k.MeaningOf(o) == (lower.ZeroBase{}) {
			k.call.Refuse(report.NeedsAddress, "compares a pointer to a value of no size")
		}
	}
	k.number(uint64(p.Tag))
	k.number(p.Bits)
}

func (k *key) addInterface(p memory.Value) {
	descriptor, data := k.call.LoadPointer(p), p.Add(uint64(k.Word))
	if descriptor.IsNull() {
		k.number(0)
		return
	}
	t := k.dynamicType(k.call, descriptor)
	if k.typeIDs[t] == 0 {
		if !types.Comparable(t) {
			k.call.Refuse(report.Panic, "compares or hashes a %s", t)
		}
		k.typeIDs[t] = uint64(len(k.typeIDs) + 1)
	}
	k.number(k.typeIDs[t])
	if !k.IsDirect(t) {
		data = k.call.LoadPointer(data)
	}
	k.add(t, data)
}
