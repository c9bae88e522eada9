package link_test

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/shamaton/msgpack/v3"

	"github.com/globalopt/globalopt/gopass"
	"github.com/globalopt/globalopt/internal/cli/godriver"
	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/link"
	"github.com/globalopt/globalopt/internal/golang/outline"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"globalopt": func() {
		os.Exit(godriver.Main(context.Background(), os.Args[2:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

// TestShortcuts plans each program from all of its source, evaluating everything. The same edits must
// come of pruned source, with a store that has the runs of the earlier programs, and then its own.
func TestShortcuts(t *testing.T) {
	dirs, err := filepath.Glob("../../cli/godriver/testdata/programs/*")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	release, err := gc.ParseRelease(strings.TrimSpace(string(oracle.Run(t, "go", "env", "GOVERSION"))))
	if err != nil {
		t.Fatal(err)
	}
	target, runs := source.NewTarget(release, runtime.GOARCH, "v1"), &store{values: map[replay.Key][]byte{}}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			if os.Getenv("CI") == "" && !slices.Contains([]string{"maps", "static"}, filepath.Base(dir)) {
				t.Skip("set CI to plan every program")
			}
			plan := func(packages []link.Package, store replay.Store) *link.Result {
				result, err := link.Plan(t.Context(), packages, target, store, schedule.Options{})
				if err != nil {
					t.Fatal(err)
				}
				return result
			}
			packages := compile(t, dir, runs)
			whole := slices.Clone(packages)
			if whole[0].Archive, err = link.WithoutIndex(whole[0].Archive); err != nil {
				t.Fatal(err)
			}
			want, first, second := plan(whole, replay.NoStore), plan(packages, runs), plan(packages, runs)
			for _, got := range []*link.Result{first, second} {
				if diff := cmp.Diff(want.Edits, got.Edits); diff != "" {
					t.Fatalf("with %d runs replayed the edits differ (-whole +got):\n%s", got.Replayed, diff)
				}
				if diff := cmp.Diff(want.Basis.Uses.Own, got.Basis.Uses.Own, cmpopts.IgnoreMapEntries(isInstance)); diff != "" {
					t.Fatalf("with %d runs replayed the plan depends on other code (-whole +got):\n%s", got.Replayed, diff)
				}
			}
			if second.Summarized == 0 {
				t.Error("no summary has come from the store")
			}
			if second.Replayed < 9*second.Evaluated {
				t.Errorf("only %d runs are replayed, and %d are evaluated again", second.Replayed, second.Evaluated)
			}
		})
	}
}

// isInstance is for names that an outline never looks up, and that may spell a type as byte or as uint8.
func isInstance(function string, _ outline.Use) bool { return strings.Contains(function, "[") }

// compile returns a program's packages, main first, and tells a store of their digests.
func compile(t *testing.T, dir string, s *store) (packages []link.Package) {
	t.Helper()
	options := gopass.Options{Env: append(os.Environ(), "GOAMD64=v1")}
	list, err := gopass.Command(t.Context(), "globalopt", options, "list", "-deps", "-export", "-f", "{{.ImportPath}} {{.Export}}", dir)
	if err != nil {
		t.Fatal(err)
	}
	list.Stderr = t.Output()
	lines, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	s.digests = map[string]replay.Key{}
	for line := range strings.Lines(string(lines)) {
		id, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id == "unsafe" {
			continue
		}
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		archive, err := goobj.ParseArchive(data)
		if err != nil {
			t.Fatal(err)
		}
		packages, s.digests[id] = append(packages, link.Package{ID: id, Archive: archive}), sha256.Sum256(data)
	}
	slices.Reverse(packages)
	return packages
}

type store struct {
	digests map[string]replay.Key
	values  map[replay.Key][]byte
}

func (s *store) Digest(id string) replay.Key { return s.digests[id] }

func (s *store) Load(key replay.Key, value any) error {
	return msgpack.UnmarshalAsArray(s.values[key], value)
}

func (s *store) Save(key replay.Key, value any) {
	var err error
	if s.values[key], err = msgpack.MarshalAsArray(value); err != nil {
		panic(err)
	}
}
