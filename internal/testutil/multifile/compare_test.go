package multifile_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// A verdict is what came of folding one program.
type verdict struct {
	folded     bool   // something in it was
	difference string // empty if it behaves as it should
}

// compare builds the program with and without the launcher. The plain build at -O0 says what is right.
func (w *workspace) compare(launcher []string) verdict {
	plain := w.compilePlain("plain", "-O0")
	want := w.run("plain", plain, w.linkFlags("-O0")...)
	if want.ExitCode != 0 && w.usesLTO && w.withoutLTO().ExitCode == 0 {
		return verdict{} // under -flto, LLVM has run an inline variable's initializer after its first user
	} else if want.ExitCode != 0 {
		w.t.Fatalf("the plain build exits with %d", want.ExitCode)
	}
	level := "-O0"
	if w.program.Optimized {
		level = "-O2"
	}
	folded, changed := slices.Clone(plain), make([]bool, len(plain))
	for i, file := range w.program.Files {
		if !file.Unfolded {
			folded[i], changed[i] = w.compileFolded(file, launcher, level)
		}
	}
	got := w.runLinkedBy(slices.Concat(launcher, []string{"--report={}.json"}), "folded", folded, w.linkFlags(level)...)
	v := verdict{folded: slices.Contains(changed, true) || w.usesLTO && w.isChanged("folded")}
	if got != want && (!w.program.Optimized || !w.optimizerGives(got, plain, changed)) && (!w.usesLTO || got != w.withoutLTO()) {
		v.difference = fmt.Sprintf("%v at %s: %s", w.program.Idioms, level, difference(got, want))
	}
	return v
}

// withoutLTO returns what the program does if its inline variables are initialized in C++'s order. A folded
// one that is read too early under -flto may have that value.
func (w *workspace) withoutLTO() oracle.Behaviour {
	return w.run("native", w.compilePlain("native", "-O0", "-fno-lto"))
}

func (w *workspace) linkFlags(level string) []string {
	if !w.usesLTO {
		return nil
	}
	return []string{"-flto", level}
}

// optimizerGives reports whether plain clang behaves like this at -O2. Its optimizer assumes that
// a file's constructors run first, and so gets some programs wrong by itself. It may do so in all
// files, or only in those that folding passed on unchanged.
func (w *workspace) optimizerGives(got oracle.Behaviour, plain objects, changed []bool) bool {
	optimized, mixed := slices.Clone(plain), slices.Clone(plain)
	for i, file := range w.program.Files {
		if file.Unfolded {
			continue
		}
		optimized[i] = w.compile("optimized", file, nil, "-O2")
		if !changed[i] {
			mixed[i] = optimized[i]
		}
	}
	if got == w.run("optimized", optimized, w.linkFlags("-O2")...) {
		return true
	}
	// The link's optimizer assumes the same, unless the fold at the link holds it off.
	if w.usesLTO && got == w.run("mixed", mixed, w.linkFlags("-O0")...) {
		return true
	}
	return !slices.Equal(mixed, plain) && !slices.Equal(mixed, optimized) && got == w.run("mixed", mixed, w.linkFlags("-O2")...)
}

func difference(got, want oracle.Behaviour) string {
	if got.ExitCode != want.ExitCode {
		return fmt.Sprintf("exit code is %d, want %d", got.ExitCode, want.ExitCode)
	}
	gotLines, wantLines := strings.Split(got.Stdout, "\n"), strings.Split(want.Stdout, "\n")
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Sprintf("line %d is %q, want %q", i+1, gotLines[i], wantLines[i])
}
