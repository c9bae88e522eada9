package arith

import (
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Fusion says whether the code generator makes one instruction of llvm.fmuladd.
type Fusion uint8

// The answers.
const (
	Unsure Fusion = iota
	Fused
	Separate
)

func fusedIf(condition bool) Fusion {
	if condition {
		return Fused
	}
	return Separate
}

// FusionOf judges by the triple and the attributes of the function that makes the call.
func (t Target) FusionOf(attrs ir.FuncAttrs, typ *ir.Type) Fusion {
	arch := t.arch
	has := func(feature string) bool {
		on, _ := HasFeature(attrs, feature)
		return on
	}
	// Clang lists every feature of the processor; other front ends may only name it.
	_, complete := HasFeature(attrs, "sse2")
	lane, scalar := typ.Lane(), typ.Kind != ir.VectorKind
	switch {
	case lane.Bits == 16:
	case attrs.Strings["use-soft-float"] == "true":
		return Separate
	case IsX86(arch):
		if lane.Bits > 64 || has("fma") || has("fma4") || has("avx512f") {
			return fusedIf(lane.Bits <= 64)
		}
		if cpu := attrs.Strings["target-cpu"]; complete && has("x87") || cpu == "" || cpu == "x86-64" || cpu == "pentium4" {
			return Separate
		}
	case IsAArch64(arch):
		if on, listed := HasFeature(attrs, "fp-armv8"); on || !listed {
			return fusedIf(lane.Bits <= 64)
		}
	case attrs.Strings["target-features"] == "" && arch != "avr":
	case strings.HasPrefix(arch, "riscv") && scalar && lane.Bits <= 64:
		if !has("zfinx") {
			return fusedIf(has("d") || has("f") && lane.Bits == 32)
		}
	case IsARM32(arch):
		// With the instruction, fusing still depends on the tuning for each processor.
		on, listed := HasFeature(attrs, "vfp4d16sp")
		if listed && !on || has("soft-float") || lane.Bits == 64 && on && !has("fp64") {
			return Separate
		}
	case strings.HasPrefix(arch, "wasm") && scalar, arch == "avr":
		return Separate
	}
	return Unsure
}

// MayRoundOtherwise reports whether fast-math flags let the compiler replace an instruction, in a
// function with the given attributes, with code that rounds differently.
func (t Target) MayRoundOtherwise(in *ir.Inst, attrs ir.FuncAttrs) bool {
	switch in.Op {
	case ir.OpFAdd, ir.OpFSub, ir.OpFDiv, ir.OpCall:
		return in.Flags&ir.Relaxed != 0
	case ir.OpFMul:
		// Fusing skips the rounding of the product, and only that.
		return in.Flags&ir.Relaxed != 0 || (in.Flags&ir.Contract != 0 || t.FusesAnywhere) && t.FusionOf(attrs, in.Typ) != Separate
	}
	return false
}
