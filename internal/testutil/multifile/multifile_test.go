package multifile_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/multifile"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

var (
	programCount  = flag.Uint64("programs", 16, "how many programs to generate")
	firstSeed     = flag.Uint64("seed", 1, "the seed of the first program")
	commandPath   = flag.String("globalopt", "", "the command to test, instead of one built from this tree")
	launcherFlags = flag.String("flags", "", "more flags for globalopt cc, separated by spaces")
	keepFolder    = flag.String("keep", "", "a folder in which to leave the files of each program that fails")
	foldAtLink    = flag.Bool("link", false, "build with -flto, and fold at the link too")
	sanitize      = flag.Bool("sanitize", false, "check the programs themselves with clang's sanitizers")
)

// buildFolder holds the command, which all tests share.
var buildFolder string

func TestMain(m *testing.M) {
	var err error
	if buildFolder, err = os.MkdirTemp("", "multifile"); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(buildFolder) }()
	m.Run()
}

func TestFoldedProgramsBehaveAlike(t *testing.T) {
	cc := launcher(t, strings.Fields(*launcherFlags)...)
	var compared, folded, different atomic.Int64
	forEachProgram(t, *firstSeed, *programCount, func(w *workspace) {
		w.usesLTO = *foldAtLink
		v := w.compare(cc)
		compared.Add(1)
		if v.folded {
			folded.Add(1)
		}
		if v.difference != "" {
			different.Add(1)
			w.t.Error(v.difference)
		}
	})
	t.Logf("%d programs, %d with something folded, %d that differ", compared.Load(), folded.Load(), different.Load())
	if compared.Load() >= 16 && folded.Load() < compared.Load()/4 {
		t.Error("too few programs are folded to test much")
	}
}

func TestProgramsFoldedAtTheLinkBehaveAlike(t *testing.T) {
	cc := launcher(t)
	forEachProgram(t, 1, 4, func(w *workspace) {
		w.usesLTO = true
		if v := w.compare(cc); v.difference != "" {
			w.t.Error(v.difference)
		}
	})
}

// These programs often break the promise that --runs-first makes. If that went unnoticed, so would
// a pass that made the same assumption unasked.
func TestProgramsCatchAssumingToRunFirst(t *testing.T) {
	cc := launcher(t, "--runs-first")
	var different atomic.Int64
	forEachProgram(t, 19, 6, func(w *workspace) {
		if v := w.compare(cc); v.difference != "" {
			different.Add(1)
			w.t.Log(v.difference)
		}
	})
	if different.Load() == 0 {
		t.Error("no program behaves differently under --runs-first")
	}
}

func TestProgramsAreCorrect(t *testing.T) {
	if !*sanitize {
		t.Skip("needs -sanitize")
	}
	needTools(t)
	t.Setenv("ASAN_OPTIONS", "check_initialization_order=1")
	flags := []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
	forEachProgram(t, *firstSeed, *programCount, func(w *workspace) {
		if got := w.run("sanitized", w.compilePlain("sanitized", flags...), flags...); got.ExitCode != 0 {
			w.t.Errorf("%v: exit code is %d; -keep leaves the report in sanitized.err", w.program.Idioms, got.ExitCode)
		}
	})
}

func TestSeedDecidesProgram(t *testing.T) {
	for seed := range uint64(200) {
		program := multifile.Generate(seed)
		if !reflect.DeepEqual(program, multifile.Generate(seed)) {
			t.Errorf("seed %d gives two programs", seed)
		}
		if reflect.DeepEqual(program, multifile.Generate(seed+1)) {
			t.Errorf("seeds %d and %d give one program", seed, seed+1)
		}
	}
}

// forEachProgram checks programs in parallel, and returns when all are done.
func forEachProgram(t *testing.T, first, count uint64, check func(*workspace)) {
	forEachOf(t, multifile.Generate, first, count, check)
}

func forEachOf(t *testing.T, generate func(uint64) *multifile.Program, first, count uint64, check func(*workspace)) {
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < first+count; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				w := newWorkspace(t, generate(seed))
				w.seed = seed
				t.Cleanup(func() {
					if t.Failed() && *keepFolder != "" {
						w.keep(filepath.Join(*keepFolder, fmt.Sprint(seed)))
					}
				})
				check(w)
			})
		}
	})
}

func needTools(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the programs are for Linux")
	}
	for _, name := range []string{"clang", "clang++", "ld.lld"} {
		oracle.Tool(t, name)
	}
}

// launcher returns the words that stand before the compiler in a folded build.
func launcher(t *testing.T, flags ...string) []string {
	needTools(t)
	path, err := command()
	if err != nil {
		t.Fatal(err)
	}
	return append([]string{path, "cc"}, flags...)
}

var command = sync.OnceValues(func() (string, error) {
	if *commandPath != "" {
		return filepath.Abs(*commandPath)
	}
	path := filepath.Join(buildFolder, "globalopt")
	if out, err := exec.Command("go", "build", "-o", path, "github.com/globalopt/globalopt/cmd/globalopt").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})
