package toolexec

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/link"
	"github.com/globalopt/globalopt/internal/golang/prune"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/relay"
)

// compile adds a function for each variable's initializer, and attaches the source to the result.
// If anything goes wrong the compiler runs on its own arguments, and so words any error itself.
func (t Tool) compile(ctx context.Context) error {
	config, err := readImportConfig(t.Args)
	if err != nil {
		return t.exec(ctx, t.Args)
	}
	unit, err := t.unit(config)
	if err != nil {
		return t.exec(ctx, t.Args)
	}
	output := flagValue(t.Args, "o")
	var extra []string
	pkg, index, err := check(unit, config)
	if err == nil {
		unit.Crowded = pkg.MayBeCrowded()
		extra, err = extraFiles(pkg, filepath.Dir(output))
	}
	if err == nil {
		err = t.try(ctx, slices.Concat(t.Args, extra))
	}
	if relay.WasInterrupted(err) {
		return err
	} else if err != nil {
		if err := t.exec(ctx, t.Args); err != nil {
			return err
		}
		unit.Whole = true
	}
	for i := range unit.Files { // a temporary directory's name must not reach the build's identity
		unit.Files[i].Name = filepath.Base(unit.Files[i].Name)
	}
	return attach(output, link.Source{Unit: unit, Index: index})
}

func (t Tool) unit(config *importConfig) (*source.Unit, error) {
	unit := &source.Unit{Path: flagValue(t.Args, "p"), GoVersion: flagValue(t.Args, "lang"), Standard: slices.Contains(t.Args, "-std")}
	unit.Unoptimized, unit.Profiled = slices.Contains(t.Args, "-N"), flagValue(t.Args, "pgoprofile") != ""
	unit.Altered = gc.MayAlterCode(flagValues(t.Args, "d"), os.Getenv("GOEXPERIMENT"))
	// Coverage is registered by code that the compiler adds to the initializers.
	unit.Whole = !unit.CanSplit() || flagValue(t.Args, "coveragecfg") != ""
	for _, name := range sourceFiles(t.Args) {
		name, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		unit.Files = append(unit.Files, source.File{Name: name, Text: text})
	}
	for _, path := range slices.Concat(slices.Sorted(maps.Keys(config.renamed)), config.paths) {
		unit.Imports = append(unit.Imports, source.Import{Path: path, ID: cmp.Or(config.renamed[path], path)})
	}
	return unit, embed(unit, flagValue(t.Args, "embedcfg"))
}

// sourceFiles returns the arguments after the last flag. The name of one from -overlay may end in anything.
func sourceFiles(args []string) []string {
	first := len(args)
	for first > 0 && !strings.HasPrefix(args[first-1], "-") {
		first--
	}
	if first > 0 && args[first-1] != "-pack" { // the only one without a value that the go command puts last
		first++
	}
	return args[min(first, len(args)):]
}

// embed adds the embedded files.
func embed(unit *source.Unit, configFile string) error {
	if configFile == "" {
		return nil
	}
	var config struct {
		Patterns map[string][]string
		Files    map[string]string
	}
	text, err := os.ReadFile(configFile)
	if err == nil {
		err = json.Unmarshal(text, &config)
	}
	for _, pattern := range slices.Sorted(maps.Keys(config.Patterns)) {
		unit.Patterns = append(unit.Patterns, source.Pattern{Text: pattern, Files: config.Patterns[pattern]})
	}
	for _, name := range slices.Sorted(maps.Keys(config.Files)) {
		err = errors.Join(err, unit.Embed(name, config.Files[name]))
	}
	return err
}

func check(unit *source.Unit, config *importConfig) (*source.Package, *prune.Index, error) {
	target, err := targetOf(nil)
	if err != nil {
		return nil, nil, err
	}
	exports, err := source.NewExports(config.files)
	if err != nil {
		return nil, nil, err
	}
	pkg, err := source.Check(unit, target, exports)
	if err != nil {
		return nil, nil, err
	}
	index, err := prune.NewIndex(pkg, target)
	return pkg, index, err
}

func extraFiles(pkg *source.Package, dir string) (names []string, err error) {
	var texts [][]byte
	switch {
	case pkg.IsRuntime():
		texts = [][]byte{[]byte(gc.RuntimeFile), []byte(gc.FirstUseFile)}
	case !pkg.Whole:
		if texts, err = source.Split(pkg); err != nil {
			return nil, err
		}
	}
	if pkg.Standard && pkg.Path == gc.TriePackage {
		texts = append(texts, []byte(gc.TrieFile))
	}
	for i, text := range texts {
		names = append(names, filepath.Join(dir, fmt.Sprintf("_globalopt%d.go", i)))
		if err := os.WriteFile(names[i], text, 0o666); err != nil {
			return nil, err
		}
	}
	return names, nil
}

func attach(name string, s link.Source) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	archive, err := goobj.ParseArchive(data)
	if err == nil {
		archive, err = link.Attach(archive, s)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(name, archive.Bytes(), 0o666)
}
