package load

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Compiled is a package in the go command's cache, as `go list` describes it.
type Compiled struct {
	// ID is the import path. That of a command follows in brackets if its profile makes this a copy.
	ID      string `json:"ImportPath"`
	Name    string
	Dir     string
	Export  string   // the archive
	Deps    []string // the IDs of all that is linked with it
	DepOnly bool     // no pattern matches it
}

// ImportPath returns that of the package with an ID.
func ImportPath(id string) string {
	path, _, _ := strings.Cut(id, " [")
	return path
}

// Compile has the go command compile the packages that match the patterns, and all that a link of
// each would need, with a value for its -toolexec flag.
func (c Config) Compile(ctx context.Context, toolexec string, patterns []string) ([]*Compiled, error) {
	list, err := c.compile(ctx, toolexec, patterns)
	if err != nil {
		return nil, err
	}
	missing := missingFrom(list)
	if len(missing) == 0 {
		return list, nil
	}
	more, err := c.compile(ctx, toolexec, missing)
	for _, pkg := range more {
		if pkg.DepOnly = true; !slices.ContainsFunc(list, func(other *Compiled) bool { return other.ID == pkg.ID }) {
			list = append(list, pkg)
		}
	}
	return list, err
}

// missingFrom returns what `go list` leaves out for a library: the runtime, and the imports that coverage adds.
func missingFrom(list []*Compiled) []string {
	ids := map[string]bool{}
	for _, pkg := range list {
		if !pkg.DepOnly && pkg.Name != "main" {
			for _, id := range slices.Concat(pkg.Deps, []string{"runtime"}) {
				ids[id] = true
			}
		}
	}
	delete(ids, "unsafe")
	for _, pkg := range list {
		delete(ids, pkg.ID)
	}
	return slices.Sorted(maps.Keys(ids))
}

func (c Config) compile(ctx context.Context, toolexec string, patterns []string) (list []*Compiled, err error) {
	flags := []string{"list", "-export", "-deps", "-json=ImportPath,Name,Dir,Export,Deps,DepOnly", "-toolexec=" + toolexec}
	out, err := c.output(ctx, slices.Concat(flags, c.Flags, []string{"--"}, patterns)...)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		pkg := new(Compiled)
		if err = decoder.Decode(pkg); pkg.Export != "" { // it has none if it is only tests, or is unsafe
			list = append(list, pkg)
		}
	}
	return list, err
}

// Overlaid returns the files that -overlay has the compiler read, by the names that they would have
// in the directories of those that they replace.
func (c Config) Overlaid(env Settings) (map[string]string, error) {
	values := c.values(env, "overlay", false)
	if len(values) == 0 || values[len(values)-1] == "" {
		return nil, nil
	}
	dir, err := filepath.Abs(c.Dir)
	if err != nil {
		return nil, err
	}
	absolute := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	text, err := os.ReadFile(absolute(values[len(values)-1]))
	if err != nil {
		return nil, err
	}
	var overlay struct{ Replace map[string]string }
	err = json.Unmarshal(text, &overlay)
	files := map[string]string{}
	for old, actual := range overlay.Replace {
		files[filepath.Join(filepath.Dir(absolute(old)), filepath.Base(actual))] = absolute(actual)
	}
	return files, err
}
