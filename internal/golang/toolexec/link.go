package toolexec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/link"
	"github.com/globalopt/globalopt/internal/relay"
)

// planningGCPercent is high because nearly all that planning allocates, it keeps.
const planningGCPercent = 200

// link runs the linker on edited copies of the packages. If they cannot be made, it says why and
// links the originals, which give the program that the go command would have built.
func (t Tool) link(ctx context.Context) error {
	args, err := t.foldedArgs(ctx)
	if err == nil {
		if err = t.try(ctx, args); err == nil || relay.WasInterrupted(err) {
			return err
		}
	}
	if errors.Is(err, ErrUnmet) {
		return err
	} else if t.Options.RequireAll {
		return fmt.Errorf("%w, since nothing is folded: %s", ErrUnmet, err.Error())
	}
	if err := t.exec(ctx, t.Args); err != nil {
		return err
	}
	_, err = fmt.Fprintf(t.Stderr, "globalopt: start-up is not folded: %v\n", err)
	return err
}

func (t Tool) foldedArgs(ctx context.Context) (args []string, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	debug.SetGCPercent(planningGCPercent)
	if err := checkLinkMode(t.Args); err != nil {
		return nil, err
	}
	config, err := readImportConfig(t.Args)
	if err != nil {
		return nil, err
	}
	last := len(t.Args) - 1
	packages, err := readPackages(config, t.Args[last])
	if err != nil {
		return nil, err
	}
	target, err := linkTarget(t.Args)
	if err != nil {
		return nil, err
	}
	result, err := cachedPlan(ctx, packages, target, t.Options.Options)
	if err == nil && t.Options.RequireAll {
		err = requireAll(result, config)
	}
	if err != nil {
		return nil, err
	}
	// The copies go beside the import configuration, in a directory that the go command removes.
	stem, main := flagValue(t.Args, "importcfg")+".globalopt", t.Args[last]
	for i, edit := range result.Edits {
		at := slices.IndexFunc(packages, func(p link.Package) bool { return p.ID == edit.ID })
		archive, err := edit.Apply(packages[at].Archive, target)
		if err != nil {
			return nil, err
		}
		name := fmt.Sprintf("%s%d.a", stem, i)
		if err := os.WriteFile(name, archive.Bytes(), 0o666); err != nil {
			return nil, err
		}
		if config.text += fmt.Sprintf("\npackagefile %s=%s\n", edit.ID, name); at == 0 {
			main = name
		}
	}
	return append(slices.Clone(t.Args[:last]), "-importcfg", stem, main), os.WriteFile(stem, []byte(config.text), 0o666)
}

func checkLinkMode(args []string) error {
	if mode := flagValue(args, "buildmode"); mode == "plugin" || mode == "shared" || slices.Contains(args, "-linkshared") {
		return errors.New("the packages are shared with other binaries")
	}
	if slices.Contains(args, "-asan") || slices.Contains(args, "-msan") {
		return errors.New("the sanitizer keeps its own record of every variable")
	}
	return nil
}

// mainID stands for the main package, whose import path the linker is not told.
const mainID = "main"

// readPackages returns the inputs of the linker, the main package first.
func readPackages(config *importConfig, main string) ([]link.Package, error) {
	archive, err := readArchive(main)
	if err != nil {
		return nil, err
	}
	packages := []link.Package{{ID: mainID, Archive: archive}}
	for _, path := range config.paths {
		if filepath.Clean(config.files[path]) == filepath.Clean(main) {
			continue
		}
		if archive, err = readArchive(config.files[path]); err != nil {
			return nil, err
		}
		packages = append(packages, link.Package{ID: path, Archive: archive})
	}
	return packages, nil
}
