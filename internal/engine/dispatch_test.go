package engine_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// An opcode only speeds up the general path, which a trace takes throughout.
func TestOpcodesAgreeWithTheGeneralPath(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	// A select ignores samesign, which refines its poison.
	integers := slices.DeleteFunc(integerProbes(random), func(p probe) bool {
		return strings.Contains(p.code, "samesign") && strings.Contains(p.code, "select") || strings.Contains(p.code, "loop")
	})
	compareWithGeneralPath(t, random, engine.Config{}, 64, 20, integers)
	compareWithGeneralPath(t, random, engine.Config{}, 64, 300, append(floatProbes(), wideProbes()...))
	compareWithGeneralPath(t, random, engine.Config{AnyLink: true, KeepRelaxed: true}, 64, 300, floatProbes())
	for _, pointerBits := range []int{64, 32} {
		compareWithGeneralPath(t, random, engine.Config{}, pointerBits, 100, pointerProbes())
	}
}

func compareWithGeneralPath(t *testing.T, random *rand.Rand, config engine.Config, pointerBits, tries int, probes []probe) {
	text := probeModule(pointerBits, probes)
	traced := config
	traced.Trace = io.Discard
	fast, general := newMachine(t, text, config), newMachine(t, text, traced)
	fastGround, generalGround := newPlayground(t, fast), newPlayground(t, general)
	for n, p := range probes {
		for range tries {
			args := fastGround.arguments(random, p, pointerBits)
			if got, want := runProbe(t, fast, n, args), runProbe(t, general, n, args); got != want {
				t.Fatalf("%s\non %x: %s, but traced %s", p.code, args, got, want)
			}
		}
	}
	if !reflect.DeepEqual(fastGround.contents(t, fast), generalGround.contents(t, general)) {
		t.Error("memory differs")
	}
}

// runProbe says where and why a probe stops, and what the instruction before that gave.
func runProbe(t *testing.T, m *engine.Machine, n int, args []engine.Value) string {
	t.Helper()
	defer m.Abandon()
	if err := m.Start(m.Module.Lookup(fmt.Sprint("f", n)), args...); err != nil {
		t.Fatal(err)
	}
	err := m.Resume(t.Context())
	f := m.Top()
	seen := fmt.Sprint(f.Inst().ID, err)
	if insts := f.Inst().Block.Insts; len(insts) > 1 && f.Inst().Op == ir.OpUnreachable {
		seen += fmt.Sprintf(" after %x", f.Result(insts[len(insts)-2]))
	}
	return seen
}
