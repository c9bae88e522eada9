package models_test

import (
	"bytes"
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/internal/testutil/oracle/cross"
	"github.com/globalopt/globalopt/report"
)

var hostedTargets = []cross.Target{cross.AArch64, cross.ARMHF, cross.I686, cross.S390X, cross.WASI}

func onEach(t *testing.T, targets []cross.Target, test func(*testing.T, cross.Target)) {
	t.Helper()
	for _, target := range targets {
		t.Run(target.Name, func(t *testing.T) {
			t.Parallel()
			test(t, target)
		})
	}
}

func checkAlikeOn(t *testing.T, target cross.Target, text, folded []byte, link ...string) {
	t.Helper()
	want := target.Output(t, text, link...)
	if len(want) < 2 {
		t.Errorf("the original prints only %q", want)
	}
	if diff := cmp.Diff(want, target.Output(t, folded, link...)); diff != "" {
		t.Errorf("the folded program differs (-original +folded):\n%.2000s", diff)
	}
}

func foldByDefault(t *testing.T, text []byte) ([]byte, *report.Report) {
	t.Helper()
	folded, r, err := globalopt.Fold(t.Context(), globalopt.Source{Name: "in.ll", Text: text}, globalopt.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return folded, r
}

func TestCLibraryOnOtherTargets(t *testing.T) {
	onEach(t, hostedTargets, func(t *testing.T, target cross.Target) {
		text := target.Compile(t, "testdata/targets/library.c")
		checkAlikeOn(t, target, text, foldAll(t, text))
	})
}

func TestSizeOfAComparisonIsTheTargets(t *testing.T) {
	onEach(t, hostedTargets, func(t *testing.T, target cross.Target) {
		text := target.Compile(t, "testdata/targets/order.c")
		folded, _ := fold(t, text)
		checkAlikeOn(t, target, text, folded)
	})
}

func TestCxxLibrariesOnOtherTargets(t *testing.T) {
	for _, tt := range []struct {
		program string
		targets []cross.Target
	}{
		{"containers", []cross.Target{cross.S390X, cross.WASI}},
		{"streams", []cross.Target{cross.ARMHF, cross.S390X}},
		{"strings", []cross.Target{cross.WASI}},
		{"survivors", []cross.Target{cross.ARMHF}},
	} {
		t.Run(tt.program, func(t *testing.T) {
			t.Parallel()
			onEach(t, tt.targets, func(t *testing.T, target cross.Target) {
				text := target.Compile(t, filepath.Join("testdata", "cxx", tt.program+".cpp"), "-std=c++17")
				var link []string
				if target.Name == cross.WASI.Name {
					link = []string{"-Wl,--wrap=free,--wrap=realloc"}
				}
				if diff := cmp.Diff(target.Output(t, text), target.Output(t, foldAll(t, text), link...)); diff != "" {
					t.Errorf("the folded program differs (-library +model):\n%.2000s", diff)
				}
			})
		})
	}
}

func TestAStreamOutlivesStartUpOnOtherTargets(t *testing.T) {
	onEach(t, []cross.Target{cross.ARMHF, cross.S390X, cross.WASI}, func(t *testing.T, target cross.Target) {
		text := target.Compile(t, "testdata/cxx/journal.cpp")
		var link []string
		if target.Name == cross.WASI.Name {
			link = []string{"-lc-printscan-long-double"}
		}
		checkAlikeOn(t, target, text, foldAll(t, text, report.NeedsAddress), link...)
	})
}

func TestLibcxxPatternsOutliveStartUp(t *testing.T) {
	t.Run("host", func(t *testing.T) {
		t.Parallel()
		text := compileCxx(t, "patterns", "-stdlib=libc++")
		checkAlike(t, text, foldAll(t, text, report.NeedsAddress), "-stdlib=libc++", "-static-libstdc++")
	})
	// By default the locale is tested at run time, with calls whose types WebAssembly checks.
	t.Run("wasi", func(t *testing.T) {
		t.Parallel()
		text := cross.WASI.Compile(t, "testdata/cxx/patterns.cpp")
		folded, r := foldByDefault(t, text)
		for _, v := range r.Variables {
			if v.State == report.Kept {
				t.Errorf("%s is kept: %+v", v.Name, v.Cause)
			}
		}
		checkAlikeOn(t, cross.WASI, text, folded)
	})
}

func TestStringStreamsOnWASI(t *testing.T) {
	for _, flags := range [][]string{{"-O0"}, {"-O2"}} {
		t.Run(flags[0], func(t *testing.T) {
			t.Parallel()
			text := cross.WASI.Compile(t, "testdata/cxx/formatting.cpp", flags...)
			checkAlikeOn(t, cross.WASI, text, foldAll(t, text))
		})
	}
}

func TestWrapOptionsLinkWhenEveryBlockIsReadOnly(t *testing.T) {
	for _, tt := range []struct {
		target cross.Target
		link   []string
	}{{cross.WASI, nil}, {cross.AArch64, []string{"-static"}}} {
		t.Run(tt.target.Name, func(t *testing.T) {
			t.Parallel()
			text := tt.target.Compile(t, "testdata/targets/readonly.c")
			folded := foldAll(t, text)
			if bytes.Contains(folded, []byte("@globalopt.heap")) {
				t.Error("the block is writable")
			}
			got := tt.target.Output(t, folded, append(tt.link, "-Wl,--wrap=free,--wrap=realloc")...)
			if diff := cmp.Diff(tt.target.Output(t, text), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestErrnoIsAVariableOnWASI(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		t.Run(level, func(t *testing.T) {
			t.Parallel()
			text := cross.WASI.Compile(t, "testdata/targets/errno.cpp", level)
			folded, r := fold(t, text)
			checkAlikeOn(t, cross.WASI, text, folded)
			if level == "-O0" && !slices.ContainsFunc(r.Variables, func(v report.Variable) bool { return v.Name == "folded" && v.State == report.Folded }) {
				t.Error("code that only tests errno is kept")
			}
			folded, _ = foldByDefault(t, text)
			checkAlikeOn(t, cross.WASI, text, folded)
		})
	}
}

// The last line counts the calls that run time made: none if every test held.
func TestRunTimeTestsAskTheTargetsLibrary(t *testing.T) {
	onEach(t, hostedTargets, func(t *testing.T, target cross.Target) {
		text := target.Compile(t, "testdata/targets/tested.cpp")
		folded, _ := foldByDefault(t, text)
		link := []string{"-Wl,--wrap=snprintf", "-x", "c", "testdata/targets/counter.c"}
		want := target.Output(t, text, link...)
		if got := target.Output(t, folded, link...); !slices.Equal(got, []string{want[0], "0"}) {
			t.Errorf("in the C locale: got %q, want %q and no calls", got, want[0])
		}
		if got := target.Output(t, folded, append(link, "-DCHANGE")...); got[0] != want[0] || got[1] == "0" {
			t.Errorf("in another locale: got %q, want %q from the original code", got, want[0])
		}
	})
}

func TestHooksHaveTheModulesBranchProtection(t *testing.T) {
	t.Parallel()
	const protect = "-mbranch-protection=standard"
	text := cross.AArch64.Compile(t, "testdata/targets/hooks.c", protect)
	folded := foldAll(t, text)
	if !regexp.MustCompile(`define weak void @free\(`).Match(folded) {
		t.Fatal("there is no hook")
	}
	// The C library's start-up files have no landing pads, so the program starts without them.
	start := filepath.Join(t.TempDir(), "start.c")
	code := "void exit(int); int main(void); void _start(void) { exit(main()); }"
	if err := os.WriteFile(start, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	got := cross.AArch64.Output(t, folded, protect, "-nostartfiles", "-Wl,-z,force-bti,-z,now", "-x", "c", start)
	if got[0] != "guarded" {
		t.Errorf("got %q", got)
	}
}

func TestFirmwareRuns(t *testing.T) {
	t.Parallel()
	text := cross.CortexM.Compile(t, "testdata/targets/firmware.c")
	folded, _ := foldByDefault(t, text)
	if !bytes.Contains(folded, []byte("[i32 0, i32 -1640531535, ")) {
		t.Error("the table is not data")
	}
	checkAlikeOn(t, cross.CortexM, text, folded, "-T", "../../examples/firmware/board.ld")
}

// The report is compared with the sections of the two objects.
func TestFootprintMatchesTheObject(t *testing.T) {
	t.Parallel()
	sizes := func(text []byte) (flash, ram int64) {
		file := filepath.Join(t.TempDir(), "in.ll")
		if err := os.WriteFile(file, text, 0o600); err != nil {
			t.Fatal(err)
		}
		object, err := elf.NewFile(bytes.NewReader(oracle.Run(t, "clang", "--target=thumbv7m-none-eabi", "-Os", "-c", file, "-o", "-")))
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range object.Sections {
			if s.Flags&elf.SHF_ALLOC != 0 && s.Type != elf.SHT_NOBITS {
				flash += int64(s.Size)
			}
			if s.Flags&elf.SHF_WRITE != 0 && s.Type != elf.SHT_INIT_ARRAY {
				ram += int64(s.Size)
			}
		}
		return flash, ram
	}
	text := cross.CortexM.Compile(t, "testdata/targets/footprint.cpp", "-Os", "-Xclang", "-disable-llvm-passes")
	folded, r := foldByDefault(t, text)
	plainFlash, plainRAM := sizes(text)
	flash, ram := sizes(folded)
	const codeRemoved = 150
	if f := r.Footprint; f.RAM != ram-plainRAM || f.RAM >= 0 || f.Flash < flash-plainFlash || f.Flash > flash-plainFlash+codeRemoved {
		t.Errorf("the report says %+v; flash changes by %d, and RAM by %d", *f, flash-plainFlash, ram-plainRAM)
	}
	if _, r := foldByDefault(t, cross.WASI.Compile(t, "testdata/targets/footprint.cpp")); r.Footprint != nil {
		t.Errorf("WASI has the footprint %+v", *r.Footprint)
	}
}

// These cannot run here. The table must be in the linked file with the bytes that it has on Linux.
func TestMachOAndCOFFLink(t *testing.T) {
	native := filepath.Join(t.TempDir(), "native")
	oracle.Run(t, "clang", "testdata/targets/table.c", "-o", native)
	table := oracle.Run(t, native)
	if len(table) == 0 {
		t.Skip("the host is not Linux")
	}
	for target, link := range map[string][]string{
		"arm64-apple-macos11":    {"-Wl,-undefined,dynamic_lookup"},
		"x86_64-apple-macos11":   {"-Wl,-undefined,dynamic_lookup"},
		"x86_64-pc-windows-msvc": {"-Wl,-entry:main"},
		"x86_64-w64-windows-gnu": {"-Wl,--entry=main"},
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			program := filepath.Join(t.TempDir(), "program.exe")
			folded := foldAll(t, oracle.Run(t, "clang", "--target="+target, "-S", "-emit-llvm", "-o", "-", "testdata/targets/table.c"))
			if err := os.WriteFile(program+".ll", folded, 0o600); err != nil {
				t.Fatal(err)
			}
			oracle.Run(t, "clang", append([]string{"--target=" + target, "-w", "-nostdlib", "-fuse-ld=lld", program + ".ll", "-o", program}, link...)...)
			if linked, err := os.ReadFile(program); err != nil || !bytes.Contains(linked, table) {
				t.Errorf("the table is not in the file (%v)", err)
			}
		})
	}
}
