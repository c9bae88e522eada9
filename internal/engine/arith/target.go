package arith

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/ir"
)

// A Target is what float results depend on besides their operands.
type Target struct {
	FPU fold.FPU
	// ExcessPrecision says that floats and doubles live in x87 registers, and are rounded to
	// their own format only where the code generator happens to spill them.
	ExcessPrecision bool
	// FlushesSubnormals says that the program may run with subnormals treated as zero.
	FlushesSubnormals bool
	// LinkMayFlush says the same of the formats that the flush-to-zero bit governs. No module shows
	// whether it is set: a link with -ffast-math or -mdaz-ftz adds a constructor that sets it first.
	LinkMayFlush bool
	// IsFlushTested, if not nil, is asked when that matters, and reports whether run time will rule it out.
	IsFlushTested func() bool
	// FlagsRead says that the module reads the exception flags, which a folded operation would not set.
	FlagsRead bool
	// FusesAnywhere says that the code generator may fuse even a product that has no contract flag.
	FusesAnywhere bool
	// vectorsFlush says the same of vector instructions alone, as on 32-bit NEON.
	vectorsFlush bool
	arch         string
}

// TargetOf reads the triple and the attributes of m's functions.
func TargetOf(m *ir.Module) Target {
	arch := m.Arch()
	t := Target{arch: arch}
	switch {
	case IsX86(arch):
		t.FPU = fold.X86
	case IsAArch64(arch):
		t.FPU = fold.ARM
	case IsARM32(arch):
		t.vectorsFlush = true
		// Elsewhere some or all of the formats may be emulated.
		if strings.Contains(m.Triple, "linux") && strings.HasSuffix(m.Triple, "hf") {
			t.FPU = fold.ARM
		}
	case strings.HasPrefix(arch, "riscv"):
		t.FPU = fold.RISCV
	}
	x87 := IsX86(arch) && !IsX8664(arch)
	for _, g := range m.Globals {
		if g.Kind == ir.Function && g.Defined {
			t.ExcessPrecision = t.ExcessPrecision || x87 && !hasSSE2(g.Attrs)
			t.FlushesSubnormals = t.FlushesSubnormals || declaresFlushing(g.Attrs)
		}
	}
	for _, reader := range [...]string{"fetestexcept", "fegetexceptflag"} {
		t.FlagsRead = t.FlagsRead || m.Lookup(reader) != nil
	}
	if t.ExcessPrecision {
		t.FPU = fold.AnyFPU
	}
	return t
}

// HasFlushStartup reports whether the toolchain has a start-up file, crtfastmath.o, that turns on
// flush-to-zero.
func (t Target) HasFlushStartup() bool {
	return IsX86(t.arch) || IsAArch64(t.arch) || IsARM32(t.arch) ||
		strings.HasPrefix(t.arch, "mips") || strings.HasPrefix(t.arch, "sparc") || strings.HasPrefix(t.arch, "loongarch")
}

// IsPlainIEEE reports whether ordinary results are those of IEEE 754 and have no other effect.
func (t Target) IsPlainIEEE() bool { return !t.ExcessPrecision && !t.FlushesSubnormals && !t.FlagsRead }

// IsX8664 reports whether a triple's first part names x86-64.
func IsX8664(arch string) bool { return strings.HasPrefix(arch, "x86_64") || arch == "amd64" }

// IsX86 reports whether a triple's first part names x86 of either width.
func IsX86(arch string) bool {
	return IsX8664(arch) || len(arch) == 4 && arch[0] == 'i' && arch[2:] == "86"
}

// IsAArch64 reports whether a triple's first part names 64-bit ARM.
func IsAArch64(arch string) bool {
	return strings.HasPrefix(arch, "aarch64") || strings.HasPrefix(arch, "arm64")
}

// IsARM32 reports whether a triple's first part names 32-bit ARM.
func IsARM32(arch string) bool {
	return strings.HasPrefix(arch, "thumb") || strings.HasPrefix(arch, "arm") && !IsAArch64(arch)
}

// HasFeature reports whether a function's "target-features" turn a feature on, and whether they
// mention it at all.
func HasFeature(attrs ir.FuncAttrs, name string) (on, listed bool) {
	for feature := range strings.SplitSeq(attrs.Strings["target-features"], ",") {
		if feature != "" && feature[1:] == name {
			on, listed = feature[0] == '+', true
		}
	}
	return on, listed
}

// UsesFastMath reports whether any of a module's code was compiled with -ffast-math or its kin, which
// a build usually gives the link too.
func UsesFastMath(m *ir.Module) bool {
	return slices.ContainsFunc(m.Globals, func(g *ir.Global) bool {
		return g.Attrs.Strings["no-signed-zeros-fp-math"] == "true" || g.Attrs.Strings["unsafe-fp-math"] == "true"
	})
}

func hasSSE2(attrs ir.FuncAttrs) bool {
	on, listed := HasFeature(attrs, "sse2")
	return on || !listed && attrs.Strings["target-cpu"] == "pentium4"
}

func declaresFlushing(attrs ir.FuncAttrs) bool {
	for _, key := range [...]string{"denormal-fp-math", "denormal-fp-math-f32"} {
		if mode := attrs.Strings[key]; mode != "" && mode != "ieee" && mode != "ieee,ieee" {
			return true
		}
	}
	return false
}

// Doubt returns the status of an operation that gave result, with [fold.Unknown] added if the
// target may compute something other than IEEE 754 says, or the program may see that it did.
func (t Target) Doubt(status fold.Status, result fold.Float, operands ...fold.Float) fold.Status {
	if t.ExcessPrecision && status&fold.Inexact != 0 && result.Format().Width() <= 64 {
		return status | fold.Unknown
	}
	if t.FlagsRead && status&Exceptions != 0 {
		return status | fold.Unknown
	}
	// A result that is too small even for a subnormal is zero whether or not the link flushes.
	underflows := status&fold.Underflow != 0 && (t.FlushesSubnormals || !result.Is(fold.Zero) && t.flushes(result.Format()))
	if underflows || t.MayFlush(result) {
		return status | fold.Unknown
	}
	for _, x := range operands {
		if t.MayFlush(x) {
			return status | fold.Unknown
		}
	}
	return status
}

// Exceptions are the statuses that set a flag of <fenv.h>.
const Exceptions = fold.Inexact | fold.Underflow | fold.Overflow | fold.DivideByZero | fold.Invalid

// MayFlush reports whether the program may take x for zero.
func (t Target) MayFlush(x fold.Float) bool { return x.Is(fold.Subnormal) && t.flushes(x.Format()) }

func (t Target) flushes(format fold.Format) bool {
	isGoverned := format == fold.Double || format == fold.Single || format == fold.BFloat
	return t.FlushesSubnormals || t.LinkMayFlush && isGoverned && (t.IsFlushTested == nil || !t.IsFlushTested())
}

// For returns the target as it treats values of a type, which may be a vector.
func (t Target) For(typ *ir.Type) Target {
	if t.vectorsFlush && typ != nil && typ.Kind == ir.VectorKind {
		t.FlushesSubnormals, t.FPU = true, fold.AnyFPU
	}
	return t
}

// FormatOf returns the format of a float type. There is none for ppc_fp128.
func FormatOf(t *ir.Type) (_ fold.Format, ok bool) {
	switch t.Name {
	case "double":
		return fold.Double, true
	case "float":
		return fold.Single, true
	case "x86_fp80":
		return fold.X87, true
	case "fp128":
		return fold.Quad, true
	case "half":
		return fold.Half, true
	case "bfloat":
		return fold.BFloat, true
	}
	return 0, false
}
