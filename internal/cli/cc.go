package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/cli/launcher"
	"github.com/globalopt/globalopt/report"
)

// launching is the cc command.
type launching struct {
	options
	verbose    bool
	noLibrary  bool
	collection collection

	// Of the latest fold:
	source, output string
	job            *job
	isBitcode      bool     // the output is
	merged         []string // the objects of a link; nil for a compile
}

func ccCommand() *cobra.Command {
	var l launching
	cmd := &cobra.Command{
		Use:   "cc [flags] COMPILER ARG...",
		Short: "Compile and link with folding in between, as a compiler launcher",
		Long: `cc runs a clang command with folding between its front end and its optimizer.
With -flto and lld, it also folds the linked program. Other links, preprocessing,
assembly and other compilers pass straight through. If folding fails, cc warns
and builds the original.

Flags stand before the compiler, or in ` + launcher.FlagsVariable + `. In the names of reports
and profiles, {} stands for the object file or the program.`,
		Example: `  make CXX="globalopt cc clang++"
  cmake -DCMAKE_CXX_COMPILER_LAUNCHER="globalopt;cc" -B build
  globalopt cc clang++ -O2 -flto -fuse-ld=lld main.cpp tables.cpp -o app
  globalopt cc --verbose ccache clang++ -O2 -c tables.cpp
  ` + launcher.FlagsVariable + `="--math=rounded --report={}.json" ninja`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  l.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.BoolVarP(&l.verbose, "verbose", "v", false, "print a summary for each file, and the program's undefined behaviour")
	flags.BoolVar(&l.noLibrary, "no-library", false, "never compile std::string from the headers for --with")
	flags.StringVar((*string)(&l.collection), "collect", "", "add each report to `FOLDER`, for globalopt report")
	l.register(cmd)
	return cmd
}

func (l *launching) run(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	settings, err := parseLauncherFlags(flags, args)
	if err != nil {
		return usageError(cmd, err)
	}
	if flags.Changed("help") {
		return cmd.Help()
	}
	command := flags.Args()
	if len(command) == 0 {
		return usageError(cmd, errors.New("cc needs a compiler command"))
	}
	if err := l.checkRecords(nil, ""); err != nil {
		return usageError(cmd, err)
	}
	code, err := launcher.Run(cmd.Context(), command, launcher.Config{
		Flags:       settings,
		Inputs:      l.libraries,
		Fold:        l.foldUnit,
		FoldProgram: l.foldProgram,
		Record:      l.record,
		Forget:      l.forget,
		Collects:    l.collection != "",
		FoldAll:     len(l.Entries) > 0 || l.report != "" || l.profile != "" || l.collection != "",
		RequireAll:  l.requireAll,
		Verbose:     l.verbose,
		Color:       styleFor(os.Stderr).Color,
	})
	if err != nil {
		return err
	}
	return exitWith(code)
}

// parseLauncherFlags reads the environment's flags and then args, and returns each as --name=value.
func parseLauncherFlags(flags *pflag.FlagSet, args []string) (settings []string, err error) {
	set := func(flag *pflag.Flag, value string) error {
		settings = append(settings, "--"+flag.Name+"="+value)
		return flags.Set(flag.Name, value)
	}
	if err := flags.ParseAll(launcher.Split(os.Getenv(launcher.FlagsVariable)), set); err != nil {
		return nil, fmt.Errorf("%s: %w", launcher.FlagsVariable, err)
	}
	if flags.NArg() > 0 {
		return nil, fmt.Errorf("%s: %q is not a flag", launcher.FlagsVariable, flags.Arg(0))
	}
	err = flags.ParseAll(args, set)
	return settings, err
}

// foldUnit folds the IR of one source file.
func (l *launching) foldUnit(ctx context.Context, unit launcher.Unit) ([]byte, error) {
	l.Build = globalopt.Build{FromSource: true, FusesAnywhere: unit.FusesAnywhere(), Musl: unit.UsesMusl(), SharedEntries: true}
	l.Build.Constants, l.Build.StaysListed = unit.Constants(ctx), unit.StaysListed(ctx)
	in := &input{name: unit.Source + " (IR)", raw: unit.IR, text: unit.IR}
	j, err := l.fold(ctx, in)
	if err != nil {
		return nil, err
	}
	if !l.noLibrary && slices.ContainsFunc(j.result.MissingFunctions(), launcher.InStringLibrary) {
		if j, err = l.foldWithLibrary(ctx, in, unit); err != nil {
			return nil, err
		}
	}
	l.job, l.source, l.output, l.isBitcode = j, unit.Source, unit.Object, unit.IsBitcode()
	if j.shortfall(j.brief()) == "" {
		return j.folded()
	}
	if err := l.record(ctx, unit.Object, nil); err != nil {
		return nil, err
	}
	j.name = unit.Source
	return nil, errors.Join(launcher.ErrRejected, j.require(j.brief()))
}

// foldProgram folds the merged bitcode of a link.
func (l *launching) foldProgram(ctx context.Context, program launcher.Program) ([]byte, error) {
	l.Build = globalopt.Build{
		Linked: true, Unoptimized: program.Unoptimized, Neighbours: &program.Neighbours,
		FusesAnywhere: program.FusesAnywhere, Musl: program.UsesMusl,
	}
	l.Entries = nil // each was folded in its own file, and its code may have been inlined since
	j, err := l.fold(ctx, &input{name: program.Output + " (IR)", raw: program.IR, text: program.IR})
	if err != nil {
		return nil, err
	}
	l.job, l.source, l.output, l.isBitcode, l.merged = j, program.Output, program.Output, false, program.Objects
	folded, err := j.folded()
	j.release(l.report != "" || l.collection != "")
	return folded, err
}

// record writes the report, the profile and the summary of the object that is about to appear.
func (l *launching) record(ctx context.Context, object string, failure error) error {
	j := l.job
	switch {
	case j == nil || object != l.output:
		return l.forget(object)
	case failure != nil:
		j.full = abandoned(j.report(), failure)
		if err := l.writeRecords(ctx); err != nil {
			return errors.Join(err, l.forget(object))
		}
		return nil
	}
	if err := l.writeRecords(ctx); err != nil {
		return err
	}
	r := *j.brief()
	r.Input = l.source
	if style := styleFor(os.Stderr); l.verbose || l.merged == nil && j.shortfall(&r) != "" {
		note(style.Summary(&r))
	} else {
		note(style.Warnings(internalErrors(&r)))
	}
	return nil
}

// writeRecords writes all that is asked for of the latest fold.
func (l *launching) writeRecords(ctx context.Context) error {
	if l.report == "" && l.collection == "" { // a full report takes time
		return l.job.writeRecords(ctx, l.output)
	}
	r := l.job.report()
	r.Output, r.Bitcode, r.Merged = l.output, l.isBitcode, l.merged
	if err := l.job.writeRecords(ctx, l.output); err != nil || l.collection == "" {
		return err
	}
	collected := *r
	collected.Input = l.source // the IR is gone by the time that anyone reads it
	return l.collection.add(ctx, &collected)
}

func (l *launching) forget(output string) error {
	return errors.Join(l.removeRecords(output), l.collection.remove(output))
}

// abandoned returns the report of a file that is compiled as it is, though it had been folded.
func abandoned(folded *report.Report, failure error) *report.Report {
	cause := report.Cause{Reason: report.InternalError, Detail: failure.Error()}
	r := &report.Report{
		Format: folded.Format, Input: folded.Input, Target: folded.Target,
		Constructors: []report.Constructor{}, Variables: []report.Variable{}, Warnings: []report.Cause{cause},
	}
	for _, c := range folded.Constructors {
		r.Constructors = append(r.Constructors, report.Constructor{Symbol: c.Symbol, Priority: c.Priority, State: report.Kept, Causes: r.Warnings})
	}
	for _, v := range folded.Variables {
		r.Variables = append(r.Variables, report.Variable{Symbol: v.Symbol, Constructor: v.Constructor, State: report.Kept, Cause: &cause})
	}
	return r
}

// foldWithLibrary folds again, with the members of std::string that the headers can supply.
func (l *launching) foldWithLibrary(ctx context.Context, in *input, unit launcher.Unit) (*job, error) {
	text, err := unit.StringLibrary(ctx)
	if err != nil {
		return nil, err
	}
	return l.fold(ctx, in, globalopt.Source{Name: "<string> (IR)", Text: text})
}

// internalErrors returns a report with only those warnings, since a launcher adds no diagnostics
// about the program to the compiler's.
func internalErrors(r *report.Report) *report.Report {
	errs := &report.Report{Input: r.Input}
	for _, warning := range r.Warnings {
		if warning.Reason == report.InternalError {
			errs.Warnings = append(errs.Warnings, warning)
		}
	}
	return errs
}
