// Package cross builds programs for other targets and runs them under an emulator.
package cross

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// A Target is a machine and its libraries, as Debian packages them.
type Target struct {
	Name string

	compile, link []string // flags for clang; the first serve for both
	emulator      []string // the command, but for the program's path
}

//go:embed wasi.js
var wasiHost string

func linux(name, triple, qemu string, flags ...string) Target {
	return Target{
		Name:     name,
		compile:  append(flags, "--target="+triple),
		link:     []string{"-fuse-ld=lld"},
		emulator: []string{qemu, "-L", "/usr/" + triple},
	}
}

// The targets.
var (
	AArch64 = linux("aarch64", "aarch64-linux-gnu", "qemu-aarch64")
	ARMHF   = linux("armhf", "arm-linux-gnueabihf", "qemu-arm")
	S390X   = linux("s390x", "s390x-linux-gnu", "qemu-s390x")
	I686    = linux("i686", "i686-linux-gnu", "qemu-i386", "-msse2")
	WASI    = Target{
		Name:     "wasi",
		compile:  []string{"--target=wasm32-wasi", "-fno-exceptions"},
		emulator: []string{"node", "--no-warnings", "--eval", wasiHost},
	}
	// CortexM has no library. A program brings its start-up code and linker script, and prints by semihosting.
	CortexM = Target{
		Name:    "cortex-m",
		compile: []string{"--target=thumbv7m-none-eabi", "-ffreestanding", "-fno-exceptions"},
		link:    []string{"-nostdlib", "-fuse-ld=lld"},
		emulator: strings.Fields(`qemu-system-arm -M mps2-an385 -nodefaults -display none
			-chardev stdio,id=out -semihosting-config enable=on,chardev=out -kernel`),
	}
)

// Compile returns the IR of a C or C++ file.
func (target Target) Compile(t testing.TB, source string, flags ...string) []byte {
	t.Helper()
	oracle.Tool(t, target.emulator[0])
	return oracle.Run(t, "clang", slices.Concat(target.compile, flags, []string{"-w", "-S", "-emit-llvm", "-o", "-", source})...)
}

// Output links a module, runs it, and returns the lines that it prints.
func (target Target) Output(t testing.TB, text []byte, link ...string) []string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program+".ll", text, 0o600); err != nil {
		t.Fatal(err)
	}
	oracle.Run(t, "clang++", slices.Concat(target.compile, target.link, []string{"-w", program + ".ll", "-o", program}, link)...)
	out := oracle.Run(t, target.emulator[0], slices.Concat(target.emulator[1:], []string{program})...)
	return strings.Split(string(out), "\n")
}
