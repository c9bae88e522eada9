package schedule_test

import (
	"flag"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/load"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
)

var update = flag.Bool("update", false, "rewrite the expected schedules in testdata")

// TestSchedules plans the module in each archive of testdata, and compares the plan with the
// archive's file "want". A line "arch: NAME" in the archive's comment chooses the target,
// and "keep: PATTERN..." what to keep.
func TestSchedules(t *testing.T) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no archives: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			got, want := describe(plan(t, archive)), &archive.Files[len(archive.Files)-1]
			switch diff := cmp.Diff(string(want.Data), got); {
			case want.Name != "want":
				t.Fatal(`the last file must be "want"`)
			case *update:
				want.Data = []byte(got)
				if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			case diff != "":
				t.Errorf("the plan differs (-want +got); -update accepts it:\n%s", diff)
			}
		})
	}
}

// setting returns the value of a line "name: value" in an archive's comment.
func setting(archive *txtar.Archive, name, otherwise string) string {
	for line := range strings.Lines(string(archive.Comment)) {
		if value, ok := strings.CutPrefix(line, name+": "); ok {
			return strings.TrimSpace(value)
		}
	}
	return otherwise
}

func plan(t *testing.T, archive *txtar.Archive) (*source.Program, *schedule.Plan) {
	t.Helper()
	dir, module := t.TempDir(), txtar.File{Name: "go.mod", Data: []byte("module m\n\ngo 1.26\n")}
	files, err := txtar.FS(&txtar.Archive{Files: append([]txtar.File{module}, archive.Files...)})
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	env := append(os.Environ(), "GOOS=linux", "GOARCH="+setting(archive, "arch", "amd64"), "GOAMD64=v1", "CGO_ENABLED=0", "GOFLAGS=", "GOWORK=off")
	program, roots, err := load.Config{Dir: dir, Env: env}.Program(t.Context(), []string{"."})
	if err != nil {
		t.Fatal(err)
	}
	options := schedule.Options{MaxSteps: 20_000_000, Keep: strings.Fields(setting(archive, "keep", ""))}
	p, err := schedule.Make(t.Context(), program, roots, schedule.Link{Symbols: image.AssumedSymbols(), Store: replay.NoStore}, options)
	if err != nil {
		t.Fatal(err)
	}
	return program, p
}

// stepCount matches a number that any change to the engine may move.
var stepCount = regexp.MustCompile(`\d+ steps`)

// describe lists the initializers outside the standard library in order, and then what they leave.
func describe(program *source.Program, p *schedule.Plan) string {
	var out strings.Builder
	place := func(pos token.Pos) string {
		at := program.Fset.Position(pos)
		return fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
	}
	var list func(o schedule.Outcome)
	list = func(o schedule.Outcome) {
		switch {
		case o.Package.Standard:
		case o.Pieces != nil:
			fmt.Fprintf(&out, "%s %s: split\n", place(o.Pos), o.Name())
			for _, piece := range o.Pieces {
				out.WriteString("  ")
				list(piece)
			}
		case o.Kept == nil:
			fmt.Fprintf(&out, "%s %s: folded\n", place(o.Pos), o.Name())
		case o.IsSplit():
			fmt.Fprintf(&out, "%s %s: operands folded: %s\n", place(o.Pos), o.Name(), o.Kept.Reason)
		default:
			fmt.Fprintf(&out, "%s %s: %s: %s\n", place(o.Pos), o.Name(), o.Kept.Reason, stepCount.ReplaceAllString(o.Kept.Detail, "N steps"))
		}
	}
	for _, o := range p.Outcomes {
		list(o)
	}
	for _, pkg := range program.Packages {
		if pkg.Standard || len(p.Objects[pkg]) == 0 {
			continue
		}
		fmt.Fprintf(&out, "\n%s: %d maps to fill, %d blocks on the heap\n", pkg.Path, len(p.Maps[pkg]), len(p.Blocks[pkg]))
		for _, o := range p.Objects[pkg] {
			if o.Class == image.Variable {
				fmt.Fprintf(&out, "%s = %s\n", o.Name, contents(o))
			}
		}
	}
	return out.String()
}

// contents shows the first bytes of a variable, without the zeros at its end, and its pointers.
func contents(o *image.Object) string {
	text := fmt.Sprintf("[% .24x]", o.Data)
	for _, r := range o.Relocs {
		target := r.Target.Name
		if strings.Contains(target, "..folded_") { // its number depends on the standard library
			target = "data"
		}
		text += fmt.Sprintf(" %d:&%s", r.Offset, target)
	}
	return text
}
