package toolexec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/globalopt/globalopt/internal/relay"
)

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
	if err := checkLinkMode(t.Args); err != nil {
		return nil, err
	}
	config, err := readImportConfig(t.Args)
	if err != nil {
		return nil, err
	}
	p, err := t.program(config)
	if err != nil {
		return nil, err
	}
	edited, reused, err := p.fold(ctx)
	if err != nil {
		return nil, err
	}
	if slices.Contains(t.Args, "-v") {
		_, _ = fmt.Fprintf(t.Stderr, "globalopt: %d packages edited, plan reused: %t, initializers evaluated: %d, replayed: %d, functions summarized: %d\n",
			len(edited), reused, p.tally.Evaluated, p.tally.Replayed, p.tally.Summarized)
	}
	text := config.text
	for _, place := range slices.Sorted(maps.Keys(edited)) {
		text += fmt.Sprintf("\npackagefile %s=%s\n", p.ids[place], edited[place])
	}
	args = append(slices.Clone(t.Args[:len(t.Args)-1]), "-importcfg", p.scratch, cmp.Or(edited[0], p.files[0]))
	return args, os.WriteFile(p.scratch, []byte(text), 0o666)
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
