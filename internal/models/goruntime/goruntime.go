// Package goruntime models the runtimes of TinyGo and llgo, the Go compilers that emit LLVM IR.
//
// Both collect garbage, and both treat global data as roots, so a block that outlives start-up can
// become a global. A helper that would panic stays for run time, where it does.
package goruntime

import (
	"math/bits"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

type value = engine.Value

// Models returns the models of the runtime of the compiler that emitted m, if it is one of the two.
func Models(m *ir.Module) engine.Models {
	if isLLGo(m) {
		return llgoModels(m)
	}
	if IsTinyGo(m) {
		return tinygoProgramModels(m)
	}
	return tinygoModel
}

// isExport reports whether g is a function that C can call. The name of any other has a package in it.
func isExport(g *ir.Global) bool {
	return g.Kind == ir.Function && g.Defined && g.Linkage == ir.External && !strings.Contains(g.Name, ".") && g.Name != "main"
}

// IsTinyGo reports whether m is a linked TinyGo program. It holds all of the program's Go code.
func IsTinyGo(m *ir.Module) bool {
	g := m.Lookup("runtime.initAll")
	return g != nil && g.Defined
}

// isLLGo reports whether m is a package that llgo compiled.
func isLLGo(m *ir.Module) bool {
	for _, g := range m.Globals {
		if strings.HasSuffix(g.Name, ".init$guard") {
			return true
		}
	}
	return false
}

// Prepare records in m what llgo leaves unsaid. It changes nothing in another compiler's module.
func Prepare(m *ir.Module) {
	if !isLLGo(m) {
		return
	}
	// Without a data layout LLVM aligns an i64 to four bytes, and no 64-bit target does.
	if m.Triple == "" && m.Layout.PointerSize() == 8 && m.Layout.Align(ir.I64) < 8 {
		m.Layout, _ = ir.ParseLayout("e-i64:64-i128:128") // it is valid
	}
	// Go has no overriding: every package's copy of a stub or of a generic instance is the same.
	for _, g := range m.Globals {
		if g.Kind == ir.Function && g.Linkage == ir.LinkOnce {
			g.Linkage = ir.LinkOnceODR
		}
	}
}

var collected = &engine.Allocator{Family: engine.Collected}

// allocate returns a zeroed block, aligned for any Go type.
func allocate(c *engine.Call, size uint64) value {
	layout := c.Machine.Layout
	p := c.Allocate(size, max(layout.Align(ir.I64), layout.Align(ir.Double), layout.Align(ir.Ptr)), collected)
	c.Fill(p, 0, size)
	return p
}

// require refuses a call that panics unless ok.
func require(c *engine.Call, ok bool) {
	if !ok {
		c.Refuse(engine.NoReturn, "@%s panics", c.Func.Name)
	}
}

// bytesOf returns the size of n elements.
func bytesOf(c *engine.Call, n, size uint64) uint64 {
	high, low := bits.Mul64(n, size)
	require(c, high == 0 && low>>(8*c.PointerSize()-1) == 0)
	return low
}
