package intrinsic

import (
	"strings"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/lanewise"
	"github.com/globalopt/globalopt/internal/operate"
)

// A fusion says whether the code generator makes one instruction of llvm.fmuladd.
type fusion uint8

const (
	unsure fusion = iota
	fused
	separate
)

func fusedIf(condition bool) fusion {
	if condition {
		return fused
	}
	return separate
}

// newMulAdd returns a kernel for one overload. It remembers its last caller's fusion.
func newMulAdd() lanewise.Kernel {
	var caller *ir.Global
	var choice fusion
	return func(l *lanewise.Lane) {
		x, y, z := l.Float(0), l.Float(1), l.Float(2)
		if g := l.Caller(); g != caller {
			caller, choice = g, fusionOf(l.Machine.Module.Arch(), g.Attrs, l.ArgType(0))
		}
		var result fold.Float
		var status fold.Status
		if choice == fused {
			result, status = l.Target.FPU.FMA(x, y, z)
		} else {
			product, first := l.Target.FPU.Mul(x, y)
			result, status = l.Target.FPU.Add(product, z)
			status |= l.Target.Doubt(first, product)
			if choice == unsure && !l.Machine.Config.Process {
				requireAgreement(l, result, x, y, z)
			}
		}
		if result.Is(fold.Zero) {
			l.NeedNearest() // for its sign
		}
		l.PutFloat(result, status)
	}
}

func requireAgreement(l *lanewise.Lane, twice, x, y, z fold.Float) {
	once, status := l.Target.FPU.FMA(x, y, z)
	if once != twice || status&fold.Unknown != 0 {
		l.Refuse(engine.Unsupported, "the result of @%s depends on whether the code generator fuses it", l.Func.Name)
	}
}

func fusionOf(arch string, attrs ir.FuncAttrs, t *ir.Type) fusion {
	has := func(feature string) bool {
		on, _ := operate.HasFeature(attrs, feature)
		return on
	}
	// Clang lists every feature of the processor; other front ends may only name it.
	_, complete := operate.HasFeature(attrs, "sse2")
	lane, scalar := t.Lane(), t.Kind != ir.VectorKind
	switch {
	case lane.Bits == 16:
	case attrs.Strings["use-soft-float"] == "true":
		return separate
	case operate.IsX86(arch):
		if lane.Bits > 64 || has("fma") || has("fma4") || has("avx512f") {
			return fusedIf(lane.Bits <= 64)
		}
		if cpu := attrs.Strings["target-cpu"]; complete && has("x87") || cpu == "" || cpu == "x86-64" || cpu == "pentium4" {
			return separate
		}
	case operate.IsAArch64(arch):
		if on, listed := operate.HasFeature(attrs, "fp-armv8"); on || !listed {
			return fusedIf(lane.Bits <= 64)
		}
	case attrs.Strings["target-features"] == "" && arch != "avr":
	case strings.HasPrefix(arch, "riscv") && scalar && lane.Bits <= 64:
		if !has("zfinx") {
			return fusedIf(has("d") || has("f") && lane.Bits == 32)
		}
	case operate.IsARM32(arch):
		// With the instruction, fusing still depends on the tuning for each processor.
		on, listed := operate.HasFeature(attrs, "vfp4d16sp")
		if listed && !on || has("soft-float") || lane.Bits == 64 && on && !has("fp64") {
			return separate
		}
	case strings.HasPrefix(arch, "wasm") && scalar, arch == "avr":
		return separate
	}
	return unsure
}
