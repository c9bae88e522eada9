package libcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
)

// The words of a shared_ptr's control block. Each count is one less than the number of owners.
const (
	strongCount = 1
	weakCount   = 2
	// freeSlot is where the virtual table has the function that frees the block.
	freeSlot = 4
)

func countMember(name string) *engine.Model {
	switch name {
	case "~__shared_count", "~__shared_weak_count":
		return cxxabi.Trivial()
	case "__get_deleter":
		return engine.Known(engine.AllIgnored, func(c *engine.Call) { c.ReturnUint(0) })
	case "lock":
		return engine.Known(engine.AllEscape, lockWeak)
	case "__release_weak":
		return engine.Known(engine.AllEscape, releaseWeak)
	}
	return nil
}

func lockWeak(c *engine.Call) {
	word := c.PointerSize()
	count := c.Arg(0).Add(strongCount * word)
	if others := cxxabi.LoadOffset(c, count); others < 0 {
		c.ReturnUint(0)
	} else {
		c.StoreUint(count, word, uint64(others+1))
		c.Return(c.Arg(0))
	}
}

func releaseWeak(c *engine.Call) {
	block, word := c.Arg(0), c.PointerSize()
	if others := c.LoadUint(block.Add(weakCount*word), word); others > 0 {
		c.StoreUint(block.Add(weakCount*word), word, others-1)
	} else {
		c.Invoke(c.LoadPointer(c.LoadPointer(block).Add(freeSlot*word)), block)
	}
}

func mutexMember(name string) *engine.Model {
	if name != "lock" && name != "unlock" {
		return nil
	}
	return engine.Known(engine.Uses{engine.Writes}, func(c *engine.Call) {
		if !cxxabi.CallNamed(c, "pthread_mutex_"+name, ir.FuncOf(ir.I32, cxxabi.PointerType(c)), c.Arg(0)).IsNull() {
			c.Refuse(engine.ExternalCall, "@%s fails", c.Func.Name)
		}
	})
}

func callOnce(c *engine.Call) {
	const running, done = 1, ^uint64(0)
	flag, word := c.Arg(0), c.PointerSize()
	switch c.LoadUint(flag, word) {
	case running:
		c.Refuse(engine.UndefinedBehavior, "std::call_once is entered again by its own function")
	case 0:
		c.StoreUint(flag, word, running)
		c.Invoke(c.Arg(2), c.Arg(1))
		c.StoreUint(flag, word, done)
	}
}
