package pass_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

var (
	programCount = flag.Uint64("programs", 30, "how many random programs to compare")
	firstSeed    = flag.Uint64("seed", 1, "the seed of the first random program")
	keepFolder   = flag.String("keep", "", "a folder in which to leave the random programs")
)

// TestRandomPrograms compares generated programs natively before and after folding.
func TestRandomPrograms(t *testing.T) {
	needNative(t)
	const batchSize = 50 // one link for many programs
	var total tally
	for first, end := *firstSeed, *firstSeed+*programCount; first < end && !t.Failed(); first += batchSize {
		b := &batch{T: t, folder: *keepFolder, tally: &total}
		if b.folder == "" {
			b.folder = t.TempDir()
		}
		for seed := first; seed < min(first+batchSize, end); seed++ {
			b.seeds = append(b.seeds, seed)
		}
		b.compare()
	}
	t.Logf("%d programs, %d with a split constructor; constructors: %d folded, %d split, %d kept",
		total.programs, total.splitPrograms, total.outcomes[plan.Folded], total.outcomes[plan.Split], total.outcomes[plan.Kept])
	if total.programs >= 30 && total.splitPrograms < total.programs/2 {
		t.Error("too few programs are split to test much")
	}
}

var otherOptions = []pass.Options{{StaticHeap: true}, {StrictOrder: true}, {RunsFirst: true}, {RunsFirst: true, StaticHeap: true}}

// A tally counts what the default options did.
type tally struct {
	programs, splitPrograms int
	outcomes                [plan.Folded + 1]int
}

func (t *tally) add(p *plan.Plan) {
	before := t.outcomes[plan.Split]
	for _, c := range p.Constructors {
		t.outcomes[c.Outcome]++
	}
	t.programs++
	t.splitPrograms += min(t.outcomes[plan.Split]-before, 1)
}

type batch struct {
	*testing.T
	folder string
	seeds  []uint64
	tally  *tally
}

// compile spreads the seeds over the ways of compiling. It returns the IR and the verifier of its
// dialect, if that is not the linker's.
func (b *batch) compile(seed uint64, source string) (text, verifier string) {
	compiler, flags := "clang", []string{fmt.Sprint("-O", seed%2*2), "-Itestdata/random", "-w", "-S", "-emit-llvm", "-o-", source}
	switch seed % 10 / 2 {
	case 0:
		flags = append(flags, "-g")
	case 1:
		compiler, verifier = "clang-14", "llvm-as-14" // typed pointers
	}
	return string(oracle.Run(b, compiler, flags...)), verifier
}

func (b *batch) compare() {
	var originals, defaults, others []string
	for _, seed := range b.seeds {
		source := write(b, b.folder, prefixOf(seed)+".cpp", generate(seed))
		text, verifier := b.compile(seed, source)
		folded, p := fold(b, source, text, pass.Options{})
		other, _ := fold(b, source, text, otherOptions[seed/2%uint64(len(otherOptions))])
		if verifier != "" {
			oracle.Run(b, verifier, "--disable-output", write(b, b.folder, "typed.ll", folded))
		}
		b.tally.add(p)
		originals, defaults, others = append(originals, text), append(defaults, folded), append(others, other)
	}
	harness := filepath.Join(b.folder, "harness.o")
	oracle.Run(b, "clang++", "-w", "-c", "testdata/random/harness.cpp", "-o", harness)
	want := b.run("original", originals, harness)
	for variant, modules := range map[string][]string{"default": defaults, "other": others} {
		for i, got := range b.run(variant, modules, harness) {
			if !strings.HasSuffix(want[i], "status 0\n") && !strings.HasSuffix(want[i], "status 768\n") {
				b.Errorf("seed %d: the original fails:\n%s", b.seeds[i], want[i])
			} else if got != want[i] {
				b.Errorf("seed %d, %s options: %s", b.seeds[i], variant, firstDifference(got, want[i]))
			}
		}
	}
}

var constructorList = regexp.MustCompile(`(?m)^@llvm.global_ctors = appending global \[(\d+) x`)

// run links modules into one executable, which calls their constructors itself, and returns what each prints.
func (b *batch) run(variant string, modules []string, harness string) []string {
	const entry = "{ i64, i64, ptr, ptr, ptr, ptr }"
	var table, declared string
	var files []string
	for i, text := range modules {
		name, count := prefixOf(b.seeds[i]), "0"
		if match := constructorList.FindStringSubmatch(text); match != nil {
			count, text = match[1], strings.Replace(text, "@llvm.global_ctors = appending", "@"+name+"list =", 1)
		} else {
			text += "\n@" + name + "list = global i8 0\n"
		}
		text = strings.ReplaceAll(text, "inrange i32", "i32") // the one spelling of LLVM 14 that the linker no longer reads
		files = append(files, write(b, b.folder, name+variant+".ll", text))
		table += fmt.Sprintf("%s { i64 %d, i64 %s, ptr @%slist, ptr @%[4]sshared, ptr @%[4]svisible, ptr @%[4]smain },\n", entry, b.seeds[i], count, name)
		declared += fmt.Sprintf("@%slist = external global i8\n@%[1]sshared = external global i8\ndeclare i32 @%[1]svisible(i32)\ndeclare void @%[1]smain()\n", name)
	}
	table = fmt.Sprintf("%s@programs = global [%d x %s] [%s %[3]s zeroinitializer]\n", declared, len(modules)+1, entry, table)
	linked, executable := filepath.Join(b.folder, variant+".bc"), filepath.Join(b.folder, variant)
	oracle.Run(b, "llvm-link", append(files, write(b, b.folder, "table.ll", table), "-o", linked)...)
	oracle.Run(b, "clang++", "-w", linked, harness, "-o", executable)
	outputs := strings.Split(oracle.Observe(b, executable).Stdout, "== ")[1:]
	if len(outputs) != len(modules) {
		b.Fatalf("%d of %d programs ran", len(outputs), len(modules))
	}
	return outputs
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Sprintf("line %d is %q, want %q", i, gotLines[i], wantLines[i])
}

func write(t testing.TB, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
