package libstdcxx

import "github.com/globalopt/globalopt/internal/engine"

// An offset is so many pointers and so many bytes, as in 3*word + 4, and so serves 32- and 64-bit targets.
type offset uint64

const word offset = 1 << 16

// bytes returns the offset on c's target.
func (o offset) bytes(c *engine.Call) uint64 { return uint64(o/word)*c.PointerSize() + uint64(o%word) }

// from returns the address at the offset from p.
func (o offset) from(c *engine.Call, p engine.Value) engine.Value { return p.Add(o.bytes(c)) }
