package varargs

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
)

// areaAlign is enough for any vector, so that offsets in the area align as addresses do.
const areaAlign = 64

// An abi describes a va_list and the stack area that it walks.
type abi struct {
	slot     uint64 // arguments take whole slots
	maxAlign uint64 // and are aligned as their type is, up to this
	// simple marks an ABI of which we know only how it passes scalars up to maxAlign.
	simple bool
	// indirect marks an ABI that passes the address of a byval copy.
	indirect bool
	// largest, unless 0, is the size past which a value is passed by its address.
	largest uint64

	size       uint64 // of a va_list that is a struct; 0 if it is a pointer
	stackField uint64 // where that struct points to the next argument on the stack
	registers  bool   // the x86-64 register save area
	// exhausted gives the fields that say that no register is left. Where no argument is split
	// into several of the IR's, that is as good as the list that the real call would make.
	exhausted []field
}

type field struct{ offset, size, value uint64 }

func abiOf(c *engine.Call) abi {
	if caller := c.Caller(); caller != nil && caller.ForeignABI {
		c.Refuse(engine.Unsupported, "a va_list of another calling convention than the target's")
	}
	triple, arch, word := c.Machine.Module.Triple, c.Machine.Module.Arch(), c.PointerSize()
	is := func(parts ...string) bool {
		for _, part := range parts {
			if strings.Contains(triple, part) {
				return true
			}
		}
		return false
	}
	windows := is("windows", "mingw", "cygwin", "uefi")
	switch {
	case windows && word == 8:
		return abi{slot: 8, maxAlign: 8, simple: arith.IsX8664(arch)}
	case (arith.IsX8664(arch) || triple == "") && word == 8:
		return abi{slot: 8, maxAlign: areaAlign, size: 24, stackField: 8, registers: true}
	case arith.IsX86(arch) && !arith.IsX8664(arch):
		return abi{slot: 4, maxAlign: 4}
	case arith.IsAArch64(arch) && is("apple", "darwin"):
		return abi{slot: word, maxAlign: 16}
	case arith.IsAArch64(arch) && word == 8:
		return abi{slot: 8, maxAlign: 16, size: 32, exhausted: []field{{24, 4, 0}, {28, 4, 0}}}
	case arith.IsARM32(arch):
		return abi{slot: 4, maxAlign: 8}
	case strings.HasPrefix(arch, "wasm"):
		return abi{slot: 4, maxAlign: 16, indirect: true}
	case strings.HasPrefix(arch, "riscv") && !isEmbeddedRISCV(c), strings.HasPrefix(arch, "loongarch"):
		return abi{slot: word, maxAlign: 2 * word, largest: 2 * word}
	case arch == "avr", arch == "msp430":
		return abi{slot: 1, maxAlign: 2, simple: true}
	case strings.HasPrefix(arch, "powerpc64"), strings.HasPrefix(arch, "mips") && !is("abin32"):
		return abi{slot: word, maxAlign: 8, simple: true}
	case arch == "s390x":
		return abi{slot: 8, maxAlign: 8, simple: true, size: 32, stackField: 16, exhausted: []field{{0, 8, 5}, {8, 8, 4}}}
	}
	c.Refuse(engine.Unsupported, "variadic arguments on %s", triple)
	return abi{}
}

func isEmbeddedRISCV(c *engine.Call) bool {
	if c.Caller() == nil {
		return false
	}
	on, _ := arith.HasFeature(c.Caller().Attrs, "e")
	return on
}

func (a abi) listSize(c *engine.Call) uint64 { return max(a.size, c.PointerSize()) }

// copies reports whether the area holds what arg points to.
func (a abi) copies(arg engine.Argument) bool { return arg.Attrs.ByVal != nil && !a.indirect }

// byAddress reports whether the area holds the address of a value of type t.
func (a abi) byAddress(c *engine.Call, t *ir.Type) bool {
	return a.largest > 0 && c.Machine.Layout.Size(t) > a.largest
}

// place returns where an argument lies if the last ended at start, and where it ends.
// align overrides that of the type, unless it is 0.
func (a abi) place(c *engine.Call, start uint64, t *ir.Type, align uint64) (offset, end uint64) {
	layout := c.Machine.Layout
	size := layout.Size(t)
	if align == 0 {
		align = layout.Align(t)
	}
	// i386 aligns nothing but what SSE holds, and its compilers disagree on some of that.
	if a.simple && (!t.IsScalar() || size > 8) || a.maxAlign == 4 && align > 8 {
		c.Refuse(engine.Unsupported, "a variadic argument of type %s on %s", t, c.Machine.Module.Triple)
	}
	offset = ir.AlignUp(start, max(min(align, a.maxAlign), a.slot))
	end = offset + ir.AlignUp(size, a.slot)
	if layout.BigEndian && t.IsScalar() {
		offset = end - size
	}
	return offset, end
}
