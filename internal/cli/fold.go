package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
)

// folding is the main command.
type folding struct {
	options
	output  string
	inPlace bool
	jobs    int
	quiet   bool
	diff    bool
}

func foldCommand() *cobra.Command {
	var f folding
	cmd := &cobra.Command{
		Use:   "globalopt [IN.ll] [-o OUT.ll]",
		Short: "Run a program's start-up code at build time",
		Long: `globalopt runs the constructors of an LLVM module at build time and writes the
results into the initializers of its globals. What it cannot prove safe to fold
stays at run time, and a summary on standard error says why.

The input is text (.ll) or bitcode (.bc); - or no file means standard input.
Exit codes: 0 done, 1 --require-all not met, 2 bad usage or bad input.`,
		Example: `  clang++ -O2 -S -emit-llvm tables.cpp
  globalopt tables.ll -o folded.ll         fold one module
  globalopt -w -j 8 build/*.ll             fold many, in place
  globalopt explain tables.ll              see what folds, and why the rest does not
  make CXX="globalopt cc clang++"          fold every file of a build
  globalopt go build ./cmd/server          fold a Go program's package initializers`,
		Args:                       cobra.ArbitraryArgs,
		ValidArgsFunction:          completeModules,
		SuggestionsMinimumDistance: 2,
		RunE:                       f.run,
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write the module to `FILE`, which may be the input (default standard output)")
	flags.BoolVarP(&f.inPlace, "write", "w", false, "replace each input file")
	flags.IntVarP(&f.jobs, "jobs", "j", 0, "with -w, fold `N` files at once (default all cores)")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print warnings, but no summary")
	addDiff(cmd, &f.diff)
	f.register(cmd)
	return cmd
}

func completeModules(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"ll", "bc"}, cobra.ShellCompDirectiveFilterFileExt
}

func (f *folding) run(cmd *cobra.Command, paths []string) error {
	if err := f.check(cmd, paths); err != nil {
		return usageError(cmd, err)
	}
	if !f.inPlace {
		paths = append(paths, standardStream)
		return f.foldFile(cmd.Context(), paths[0], cmp.Or(f.output, standardStream), f.newKeepCheck(1))
	}
	// One bad file does not stop the others, but Ctrl-C does.
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	var group errgroup.Group
	group.SetLimit(cmp.Or(f.jobs, runtime.GOMAXPROCS(0)))
	codes, keep := make([]exitCode, len(paths)), f.newKeepCheck(len(paths))
	for i, path := range paths {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			err := guarded(func() error { return f.foldFile(ctx, path, path, keep) })
			if !errors.Is(err, context.Canceled) {
				codes[i] = conclude(err)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return exitWith(int(slices.Max(codes)))
}

func (f *folding) check(cmd *cobra.Command, paths []string) error {
	if len(paths) > 0 && filepath.Ext(paths[0]) == "" && paths[0] != standardStream {
		if _, err := os.Stat(paths[0]); err != nil {
			return unknownCommand(cmd, paths[0])
		}
	}
	switch {
	case f.jobs < 0:
		return errors.New("-j needs a positive number")
	case f.inPlace && f.output != "":
		return errors.New("-w and -o cannot be used together")
	case f.inPlace && (len(paths) == 0 || slices.Contains(paths, standardStream)):
		return errors.New("-w needs the names of files")
	case !f.inPlace && len(paths) > 1:
		return fmt.Errorf("%d input files: name the output with -o, or replace each file with -w", len(paths))
	case len(paths) > 1 && f.trace:
		return errors.New("--trace takes one input file")
	}
	if f.inPlace {
		return f.checkRecords(paths, "")
	}
	return f.checkRecords(paths, cmp.Or(f.output, standardStream))
}

func unknownCommand(cmd *cobra.Command, name string) error {
	if similar := cmd.SuggestionsFor(name); len(similar) > 0 {
		return fmt.Errorf("%s is neither a file nor a command; did you mean %q?", name, similar[0])
	}
	return fmt.Errorf("%s is neither a file nor a command", name)
}

// checkRecords makes sure that the report and the profile overwrite no module, nor each other's.
func (o *options) checkRecords(inputs []string, output string) error {
	taken := slices.DeleteFunc(slices.Concat(inputs, o.libraries), func(path string) bool { return path == standardStream })
	taken = append(taken, output)
	for _, record := range []struct{ flag, name string }{{"--report", o.report}, {"--profile", o.profile}} {
		switch {
		case record.name == "":
			continue
		case len(inputs) > 1 && !strings.Contains(record.name, placeholder):
			return fmt.Errorf("with several files, %s needs %s in its name, as in %[2]s.json", record.flag, placeholder)
		case record.name == placeholder || slices.ContainsFunc(taken, func(path string) bool { return samePlace(path, record.name) }):
			return fmt.Errorf("%s %s is already in use as an input or output", record.flag, record.name)
		}
		taken = append(taken, record.name)
	}
	return o.check()
}

// samePlace reports whether writing to one path would destroy what is at the other.
func samePlace(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return os.SameFile(infoA, infoB) && infoA.Mode().IsRegular()
}

func (f *folding) foldFile(ctx context.Context, path, output string, keep *keepCheck) error {
	j, err := f.foldPath(ctx, path, keep)
	if err != nil {
		return err
	}
	style, diff := styleFor(os.Stderr), ""
	if f.diff {
		if diff, err = j.diff(style); err != nil {
			return err
		}
	}
	// The module comes last, so that it is untouched if anything else fails.
	if err := j.writeRecords(ctx, output); err != nil {
		return err
	}
	if !f.inPlace || j.result.Changed() {
		if err := j.writeModule(ctx, output); err != nil {
			return err
		}
	}
	r := j.brief()
	if f.quiet {
		note(diff + style.Warnings(r))
	} else {
		note(diff + style.Summary(r))
	}
	return j.require(r)
}
