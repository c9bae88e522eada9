package libc

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

// A flavor is a set of C libraries.
type flavor uint8

const (
	glibc     flavor = 1 << iota
	musl             // on Linux
	wasi             // wasi-libc, which is mostly musl, but has its own errno, allocator and locks
	otherUnix        // Apple's, the BSDs', Android's, and that of a module without a triple
	windows
	embedded // newlib, avr-libc and the like: they may lack conversions, and call the program for I/O

	unix   = glibc | musl | wasi | otherUnix
	hosted = unix | windows
)

// A platform is what the triple says about C.
type platform struct {
	flavor                 flavor
	intSize, longSize      uint64
	pointerSize, wcharSize uint64
	longDouble             *ir.Type // nil if it is not known
	mallocAlign            uint64
	arch                   string
}

func flavorOf(triple string) flavor {
	has := func(part string) bool { return strings.Contains(triple, part) }
	switch {
	case has("-linux-gnu"), has("-redhat-linux"), has("-suse-linux"):
		return glibc
	case has("-linux-musl"):
		return musl
	case has("-wasi"):
		return wasi
	case triple == "", has("-linux") && !has("uclibc"), has("-apple-") && !has("-none"), has("bsd"):
		return otherUnix
	case has("-windows"):
		return windows
	}
	return embedded
}

// IsBareMetal reports whether a triple names a processor without an operating system.
func IsBareMetal(triple string) bool {
	parts := strings.Split(triple, "-")
	namesSystem := len(parts) > 2 && !slices.Contains([]string{"none", "unknown", "elf", "eabi", "eabihf"}, parts[2])
	return flavorOf(triple) == embedded && !namesSystem && !strings.HasPrefix(triple, "wasm")
}

// IsUnix reports whether m's target has a complete C library, which rounds its conversions correctly.
func IsUnix(m *ir.Module) bool { return flavorOf(m.Triple)&unix != 0 }

// MallocAlign returns the alignment that code may assume of a block from malloc or operator new.
func MallocAlign(m *ir.Module) uint64 {
	switch size, arch := m.Layout.PointerSize(), m.Arch(); {
	case size < 4:
		return m.Layout.Align(ir.I32)
	case size > 4, arith.IsX86(arch) && flavorOf(m.Triple) != windows,
		arch == "wasm32", arch == "riscv32", arch == "loongarch32", strings.HasPrefix(arch, "mips64"),
		arch == "powerpc" && flavorOf(m.Triple)&unix != 0:
		return 16
	}
	return 8
}

func platformOf(m *ir.Module) platform {
	size, arch := m.Layout.PointerSize(), m.Arch()
	p := platform{
		flavor: flavorOf(m.Triple), arch: arch,
		intSize: min(size, 4), longSize: max(size, 4), pointerSize: size, wcharSize: min(size, 4), mallocAlign: MallocAlign(m),
	}
	switch linux := p.flavor&(glibc|musl) != 0; {
	case strings.Contains(m.Triple, "cygnus"): // Cygwin's long is as wide as a pointer
		p.wcharSize = 2
	case p.flavor == windows:
		p.longSize, p.wcharSize = 4, 2
	case arith.IsX86(arch) && !strings.Contains(m.Triple, "android"):
		p.longDouble = ir.FP80
	case arith.IsARM32(arch), arith.IsAArch64(arch) && strings.Contains(m.Triple, "-apple-"):
		p.longDouble = ir.Double
	case linux && (arith.IsAArch64(arch) || strings.HasPrefix(arch, "riscv")):
		p.longDouble = ir.FP128
	}
	return p
}

// integerSize returns the size of the integer type that a length modifier names.
func (p platform) integerSize(length cformat.Length) uint64 {
	switch length {
	case cformat.Char:
		return 1
	case cformat.Short:
		return 2
	case cformat.Long:
		return p.longSize
	case cformat.LongLong, cformat.IntMax:
		return 8
	case cformat.Size:
		return p.pointerSize
	}
	return p.intSize
}

// hasSignedChar reports whether plain char is signed, on Linux.
func (p platform) hasSignedChar() bool {
	unsigned := arith.IsAArch64(p.arch) || arith.IsARM32(p.arch)
	for _, family := range []string{"riscv", "powerpc", "ppc", "s390"} {
		unsigned = unsigned || strings.HasPrefix(p.arch, family)
	}
	return !unsigned
}
