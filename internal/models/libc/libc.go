// Package libc models the C library.
//
// A function is evaluated ahead of time only where its result is the same in every library that
// the module's target may be linked with. What C leaves open is folded if the triple names a
// library whose answer is known, and otherwise stays for run time. Functions that always stay
// have their effects bounded, so that they do not hold back the code around them.
//
// A [Process] adds the outside world of a whole program: three streams and the exit handlers.
// There the library is ours, and it answers as glibc does on every target.
package libc

import (
	"maps"
	"math"
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

type value = engine.Value

// A function is one entry of the library.
type function struct {
	params signature
	eval   func(call)
}

type table map[string]function

func merge(tables ...table) table {
	all := table{}
	for _, t := range tables {
		maps.Copy(all, t)
	}
	return all
}

// foldable holds what can be evaluated ahead of time.
var foldable = sync.OnceValue(func() table {
	return merge(heapFunctions(), stringFunctions(), copyFunctions(), numberFunctions(), arithmeticFunctions(),
		printFunctions(), scanFunctions(), ctypeFunctions(), sortFunctions(), lockFunctions(), localeFunctions())
})

// A library is the C library of one module.
type library struct {
	platform
	ownAllocator bool     // the module defines malloc or its kin, and the library calls those
	process      *Process // nil when folding
	signs        signUses
}

// A call is a call to the library.
type call struct {
	*engine.Call
	*library
	unit uint64 // the size of a character: more than 1 in the wide functions
	room uint64 // how many characters the destination holds, as a _chk function is told
}

func newLibrary(m *ir.Module) *library {
	l := &library{platform: platformOf(m), signs: signUses{}}
	for _, name := range allocatorNames {
		if g := m.Lookup(name); g != nil && g.Defined && !g.Linkage.IsLocal() {
			l.ownAllocator = true
		}
	}
	return l
}

// Models returns the C library for folding m's start-up code.
func Models(m *ir.Module) engine.Models { return newLibrary(m).model }

func (l *library) model(g *ir.Global) *engine.Model {
	name := plainName(g.Name)
	if g.Kind == ir.Variable {
		return l.variable(name)
	}
	f, ok := foldable()[name]
	if ok && len(g.Params) > 0 && g.Params[0].Result {
		f, ok = returnedInMemory(name)
	}
	if !ok && l.process != nil {
		f, ok = processOnly()[name]
	}
	if !ok {
		f.params, ok = l.kept(name)
	}
	if !ok || g.Kind != ir.Function || !f.params.fits(g.Content) {
		return nil
	}
	return &engine.Model{Eval: l.bind(f.eval), Quick: l.quick(name), Effects: effects(name, f.params)}
}

func (l *library) bind(eval func(call)) func(*engine.Call) {
	if eval == nil {
		return nil
	}
	return func(c *engine.Call) { eval(call{Call: c, library: l, unit: 1, room: math.MaxUint64}) }
}

// plainName drops what Apple's headers add to a name, as in "\01_fputs$UNIX2003".
func plainName(name string) string {
	if rest, ok := strings.CutPrefix(name, "\x01_"); ok {
		name, _, _ = strings.Cut(rest, "$")
	}
	return name
}

// need refuses the call unless the target's library is one whose behaviour on some point is known.
func (c call) need(known flavor, point string) {
	if c.flavor&known == 0 && c.process == nil {
		c.Refuse(engine.ExternalCall, "@%s: the target's C library decides %s", c.Func.Name, point)
	}
}

func (c call) undefined(what string) {
	c.Refuse(engine.UndefinedBehavior, "@%s: %s", c.Func.Name, what)
}

func returnZero(c call) { c.ReturnUint(0) }

// The error numbers, which are the same wherever errno is modelled.
const (
	badFile     = 9  // EBADF
	noMemory    = 12 // ENOMEM
	busy        = 16 // EBUSY
	invalid     = 22 // EINVAL
	outOfDomain = 33 // EDOM
	outOfRange  = 34 // ERANGE
)
