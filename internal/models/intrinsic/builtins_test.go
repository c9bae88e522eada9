package intrinsic_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/compilerrt"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/internal/models/libm"
	"github.com/globalopt/globalopt/internal/testutil/numerictest"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
)

// nativeRecords returns the lines that a program in testdata prints.
func nativeRecords(t *testing.T, source string, flags ...string) []string {
	native.Require(t)
	program := filepath.Join(t.TempDir(), "program")
	oracle.Run(t, "clang", append(flags, "-w", "-DNATIVE", "-o", program, source, "-lm")...)
	return strings.Split(strings.TrimSpace(oracle.Observe(t, program).Stdout), "\n")
}

// checkRecords folds the program's compute() and compares what it records.
func checkRecords(t *testing.T, source string, want []string, flags ...string) {
	text := oracle.Run(t, "clang", append(flags, "-w", "-S", "-emit-llvm", "-o", "-", source)...)
	m := numerictest.Machine(t, string(text), engine.Config{})
	m.Config.Models = engine.FirstOf(models, libc.Models(m.Module), libm.Models(libm.Options{}), compilerrt.Models)
	if _, err := m.Call(t.Context(), m.Module.Lookup("compute")); err != nil {
		t.Fatal(err)
	}
	load := func(name string, offset, size uint64) uint64 {
		v, err := m.Memory.Load(m.Object(m.Module.Lookup(name)).Pointer().Add(offset), size)
		if err != nil || v.Tag != 0 {
			t.Fatalf("%s+%d holds %v: %v", name, offset, v, err)
		}
		return v.Bits
	}
	if n := load("record_count", 0, 8); n != uint64(len(want)) {
		t.Errorf("%d records, want %d", n, len(want))
	}
	for i := range uint64(len(want)) {
		if got := fmt.Sprint(load("records", 16*i, 8), load("records", 16*i+8, 8)); got != want[i] {
			t.Fatalf("record %d has line and value %s, want %s", i, got, want[i])
		}
	}
}

func TestBuiltinsMatchTheNativeRun(t *testing.T) {
	for _, source := range []string{"testdata/bits.c", "testdata/floats.c", "testdata/strings.c"} {
		want := nativeRecords(t, source)
		for _, flags := range []string{"-O0", "-O2", "-O2 -fno-math-errno"} {
			t.Run(filepath.Base(source)+flags, func(t *testing.T) { checkRecords(t, source, want, strings.Fields(flags)...) })
		}
	}
}

func TestVariadicCallsOnEachTarget(t *testing.T) {
	const source = "testdata/varargs.c"
	for kinds, targets := range map[string][]string{
		"-DALL": {
			native.Triple, "x86_64-pc-windows-msvc", "i686-linux-gnu", "i686-pc-windows-msvc",
			"aarch64-linux-gnu", "aarch64_be-linux-gnu", "arm64-apple-macos", "aarch64-pc-windows-msvc",
			"armv7a-linux-gnueabihf", "thumbv6m-none-eabi", "armeb-none-eabi", "wasm32", "riscv32", "riscv64", "loongarch64",
		},
		"-DSCALARS": {"avr", "msp430", "mips-linux-gnu", "mips64-linux-gnuabi64", "powerpc64-linux-gnu", "powerpc64le-linux-gnu", "s390x-linux-gnu"},
	} {
		want := nativeRecords(t, source, kinds)
		for _, target := range targets {
			for _, level := range []string{"-O0", "-O2"} {
				t.Run(target+level, func(t *testing.T) { checkRecords(t, source, want, "--target="+target, level, kinds) })
			}
		}
	}
}
