package multifile_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/globalopt/globalopt/internal/testutil/multifile"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/report"
)

// A workspace is a folder in which one program is built in several ways, called variants.
// Each file that it makes starts with its variant's name.
type workspace struct {
	t             *testing.T
	folder        string
	program       *multifile.Program
	seed          uint64
	tracksThreads bool     // every variant is built with ThreadSanitizer
	usesLTO       bool     // the files that are folded are bitcode, in every variant
	script        []string // the commands so far, for whoever studies a failure
}

// objects holds an object file for each of a program's files, in the same order.
type objects []string

func newWorkspace(t *testing.T, program *multifile.Program) *workspace {
	w := &workspace{t: t, folder: t.TempDir(), program: program}
	w.write(multifile.HeaderName, program.Header)
	for _, file := range program.Files {
		w.write(file.Name, file.Source)
	}
	return w
}

func (w *workspace) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.folder, name), []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// command runs a step of a build. No step has anything to say, unless a launcher gave up folding.
func (w *workspace) command(args ...string) {
	w.script = append(w.script, "'"+strings.Join(args, "' '")+"'")
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = w.folder
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		w.t.Fatalf("%s: %s\n%s", cmd, cmd.ProcessState, out)
	}
}

// compile runs clang, behind the launcher if there is one, and returns the object's name.
func (w *workspace) compile(variant string, file multifile.File, launcher []string, flags ...string) string {
	object := variant + "-" + file.Name + ".o"
	clang := []string{oracle.Tool(w.t, "clang"), "-w", "-c", file.Name, "-o", object}
	if w.usesLTO && !file.Unfolded {
		clang = append(clang, "-flto")
	}
	w.command(slices.Concat(launcher, clang, file.Flags, w.sanitizer(), flags)...)
	return object
}

func (w *workspace) sanitizer() []string {
	if w.tracksThreads {
		return []string{"-fsanitize=thread"}
	}
	return nil
}

func (w *workspace) compilePlain(variant string, flags ...string) objects {
	var all objects
	for _, file := range w.program.Files {
		all = append(all, w.compile(variant, file, nil, flags...))
	}
	return all
}

// compileFolded compiles a file through the launcher, and reports whether folding changed it.
func (w *workspace) compileFolded(file multifile.File, launcher []string, level string) (object string, changed bool) {
	object = w.compile("folded", file, slices.Concat(launcher, []string{"--report={}.json"}), level)
	return object, w.isChanged(object)
}

// isChanged reports whether the launcher has folded something in an output.
func (w *workspace) isChanged(output string) bool {
	text, err := os.ReadFile(filepath.Join(w.folder, output+".json"))
	if errors.Is(err, os.ErrNotExist) && w.usesLTO {
		return false // a link of native objects alone
	} else if err != nil {
		w.t.Fatal(err)
	}
	r, err := report.ReadJSON(bytes.NewReader(text))
	if err != nil {
		w.t.Fatal(err)
	}
	return r.Changed
}

// run links the objects and runs the result.
func (w *workspace) run(variant string, all objects, flags ...string) oracle.Behaviour {
	return w.runLinkedBy(nil, variant, all, flags...)
}

// runLinkedBy is run with a launcher before each link.
func (w *workspace) runLinkedBy(launcher []string, variant string, all objects, flags ...string) oracle.Behaviour {
	link := slices.Concat(launcher, []string{oracle.Tool(w.t, "clang++"), "--ld-path=" + oracle.Tool(w.t, "ld.lld")}, w.sanitizer(), flags)
	inputs := slices.Clone(all)
	for i, file := range w.program.Files {
		if file.Library {
			inputs[i] = "./" + variant + ".so"
			w.command(slices.Concat(link, []string{"-shared", all[i], "-o", inputs[i]})...)
		}
	}
	w.command(slices.Concat(link, inputs, []string{"-o", variant})...)
	return w.observe(variant)
}

func (w *workspace) observe(variant string) oracle.Behaviour {
	// A wrongly folded program may never end. A right one takes milliseconds.
	ctx, cancel := context.WithTimeout(w.t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "./"+variant)
	cmd.Dir = w.folder
	out, err := cmd.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		w.write(variant+".err", string(exit.Stderr))
	} else if err != nil {
		w.t.Fatal(err)
	}
	w.write(variant+".out", string(out))
	return oracle.Behaviour{Stdout: string(out), ExitCode: cmd.ProcessState.ExitCode()}
}

// keep copies the workspace to a folder, with a script that repeats its builds.
func (w *workspace) keep(folder string) {
	w.write("build.sh", fmt.Sprintln(strings.Join(w.script, "\n")))
	if err := os.CopyFS(folder, os.DirFS(w.folder)); err != nil {
		w.t.Error(err)
	}
}
