package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func TestPrimes(t *testing.T) {
	text, err := os.ReadFile("primes.toy")
	if err != nil {
		t.Fatal(err)
	}
	var messages strings.Builder
	module, err := compile(t.Context(), "primes.toy", string(text), &messages)
	if err != nil {
		t.Fatal(err)
	}
	if got := messages.String(); got != "comptime: 10\n" {
		t.Errorf("the compiler printed %q", got)
	}
	const table = "[10 x i64] [i64 2, i64 3, i64 5, i64 7, i64 11, i64 13, i64 17, i64 19, i64 23, i64 29]"
	if !strings.Contains(module.String(), table) || strings.Contains(module.String(), "global_ctors") {
		t.Errorf("start-up code is left:\n%s", module)
	}

	program := filepath.Join(t.TempDir(), "primes")
	if err := os.WriteFile(program+".ll", []byte(module.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	oracle.Run(t, "clang", "-w", program+".ll", "-o", program)
	if got := string(oracle.Run(t, program)); got != "29\n95\n" { // there are 95 primes below 500
		t.Errorf("the program printed %q", got)
	}
}

func TestMistakes(t *testing.T) {
	for _, tt := range []struct{ program, want string }{
		{"var x = comptime(1 / 0)", "bad.toy:1:18: undefined-behaviour"},
		{"func f(n int) int { return comptime(n) }", "n is not known here"},
		{"func f() int { return comptime(f()) }", "has no terminator"},
		{"func f() int { for i := range 1000000000 {} }\nvar x [f()]int", "bad.toy:2:8: step-limit"},
	} {
		if _, err := compile(t.Context(), "bad.toy", tt.program, io.Discard); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: the error is %v, want %q in it", tt.program, err, tt.want)
		}
	}
}
