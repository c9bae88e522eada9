package intrinsic_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
	"github.com/globalopt/globalopt/memory"
)

func shortcutOf(t *testing.T, triple string, s native.Snippet) (*engine.Machine, arith.Shortcut) {
	m := numerictest.Machine(t, strings.Replace(native.Module([]native.Snippet{s}), native.Triple, triple, 1), engine.Config{Models: models})
	caller := m.Module.Lookup("snippet0")
	body, err := caller.Body()
	if err != nil {
		t.Fatal(err)
	}
	shortcut := m.Target.ShortcutFor(body.Blocks[0].Insts[2*len(s.Params)], caller.Attrs)
	if shortcut == nil {
		t.Fatalf("%s has no shortcut", s.Code)
	}
	return m, shortcut
}

// checkShortcut compares an intrinsic's shortcut with its model wherever the shortcut answers.
func checkShortcut(t *testing.T, s native.Snippet) {
	m, shortcut := shortcutOf(t, native.Triple, s)
	answered := 0
	for _, input := range s.Inputs {
		var args [3]engine.Value
		for i, x := range input {
			args[i] = memory.Bits(x.Uint64())
		}
		first, second, ok := shortcut(args[0].Bits, args[1].Bits, args[2].Bits)
		if !ok {
			continue
		}
		answered++
		want, err := m.Call(t.Context(), m.Module.Globals[0], args[:]...)
		if got := []engine.Value{memory.Bits(first), memory.Bits(second)}; err != nil || !slices.Equal(got[:len(want)], want) {
			t.Fatalf("%s on %x: the shortcut gives %x, the model %x, %v", s.Code, args, got, want, err)
		}
	}
	if answered < len(s.Inputs)/10 {
		t.Errorf("%s: the shortcut answers only %d of %d inputs", s.Code, answered, len(s.Inputs))
	}
}

func TestShortcutsMatchTheModels(t *testing.T) {
	var s suite
	for _, width := range []int{16, 32, 48, 64} {
		i := fmt.Sprint("i", width)
		on := []string{i}
		s.add(i, "ctpop bswap bitreverse", on, i)
		s.add(i, "ctlz cttz abs", on, i, "i1")
		s.add(i, "fshl fshr", on, i, i, i)
		s.add(i, "smin smax umin umax usub.sat", on, i, i)
		s.add("{ "+i+", i1 }", "sadd.with.overflow uadd.with.overflow ssub.with.overflow usub.with.overflow smul.with.overflow umul.with.overflow", on, i, i)
	}
	for _, f := range []string{"float", "double"} {
		s.add(f, "fabs sqrt floor ceil trunc round", []string{f}, f)
	}
	for _, snippet := range s {
		checkShortcut(t, snippet)
	}
}

func TestMulAddShortcutsMatchTheArithmetic(t *testing.T) {
	for _, f := range []fold.Format{fold.Single, fold.Double} {
		s := numerictest.Call(f.String(), "llvm.fmuladd."+mangle(f.String()), f.String(), f.String(), f.String())
		// The product is a tie between two floats, which only the tiny addend breaks.
		var tie []fold.Int
		for _, v := range []float64{4097, 4097, 0x1p-60} {
			x, _ := f.FromFloat64(v)
			tie = append(tie, x.Bits())
		}
		for triple, fused := range map[string]bool{native.Triple: false, "aarch64-linux-gnu": true} {
			_, shortcut := shortcutOf(t, triple, s)
			for _, input := range append(s.Inputs, tie) {
				x, y, z := f.FromBits(input[0]), f.FromBits(input[1]), f.FromBits(input[2])
				want, _ := fold.AnyFPU.FMA(x, y, z)
				if product, _ := fold.AnyFPU.Mul(x, y); !fused {
					want, _ = fold.AnyFPU.Add(product, z)
				}
				got, _, ok := shortcut(input[0].Uint64(), input[1].Uint64(), input[2].Uint64())
				if ok && f.FromWords(got) != want || !ok && f == fold.Double && want.Is(fold.Finite) {
					t.Fatalf("%s: fmuladd of %v, %v, %v = %#x, %v; want %v", triple, x, y, z, got, ok, want)
				}
			}
		}
	}
}
