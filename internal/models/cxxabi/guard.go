package cxxabi

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A guard's second byte is set while its variable is being initialized.
const pendingByte = 1

// guardModel leaves the real bytes in a guard, so that run time can finish what was begun here.
func guardModel(m *ir.Module, operation string, libcxx bool) *engine.Model {
	var done, pending uint64 = 0, 1
	if libcxx {
		pending = 2
	}
	// ARM tests the lowest bit of a word where the generic ABI tests the first byte.
	if arch := m.Arch(); m.Layout.BigEndian && (strings.HasPrefix(arch, "arm") || strings.HasPrefix(arch, "thumb") || arch == "aarch64_be") {
		done = m.Layout.PointerSize() - 1
	}
	switch operation {
	case "acquire":
		return engine.Known(engine.Uses{engine.Writes}, func(c *engine.Call) {
			guard := c.Arg(0)
			switch {
			case c.LoadUint(guard.Add(done), 1) != 0:
				c.ReturnUint(0)
			case c.LoadUint(guard.Add(pendingByte), 1) != 0:
				c.Refuse(engine.UndefinedBehavior, "a static variable is used by its own initializer")
			default:
				c.StoreUint(guard.Add(pendingByte), 1, pending)
				c.ReturnUint(1)
			}
		})
	case "release":
		return engine.Known(engine.Uses{engine.Writes}, func(c *engine.Call) {
			c.StoreUint(c.Arg(0).Add(pendingByte), 1, 0)
			c.StoreUint(c.Arg(0).Add(done), 1, 1)
		})
	case "abort":
		return engine.Known(engine.Uses{engine.Writes}, func(c *engine.Call) { c.StoreUint(c.Arg(0).Add(pendingByte), 1, 0) })
	}
	return nil
}
