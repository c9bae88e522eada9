package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/globalopt/globalopt/internal/diag/overview"
	"github.com/globalopt/globalopt/internal/diag/render"
	"github.com/globalopt/globalopt/report"
)

// reporting is the report command.
type reporting struct {
	outputs  []string
	baseline string
	top      uint16
}

func reportCommand() *cobra.Command {
	var r reporting
	cmd := &cobra.Command{
		Use:   "report PATH...",
		Short: "Show what is left of a whole build's start-up",
		Long: `report merges JSON reports, and folders of them such as cc --collect fills. It
ranks the root causes of the start-up work that is left, and the constructors.
Compile with -g to see source lines.`,
		Example: `  GLOBALOPT_FLAGS="--collect=$PWD/reports" make -j8 CXX="globalopt cc clang++"
  globalopt report reports -o startup.json -o startup.html
  globalopt report reports --baseline startup.json`,
		Args: needArgs(1, "a report or a folder of reports"),
		RunE: r.run,
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&r.outputs, "output", "o", nil, "also write all of it to `FILE`: JSON, or a page if it ends in .html (repeatable)")
	flags.StringVar(&r.baseline, "baseline", "", "exit 1, and name the lines, if there is start-up work that the JSON in `FILE` lacks")
	flags.Uint16Var(&r.top, "top", 5, "print the first `N` causes and constructors")
	return cmd
}

func (r *reporting) run(cmd *cobra.Command, paths []string) error {
	build, err := readOverview(paths...)
	if err != nil {
		return err
	}
	var additions []overview.Addition
	if r.baseline != "" { // before an output can replace it
		baseline, err := readOverview(r.baseline)
		if err != nil {
			return err
		}
		additions = build.AddedSince(baseline)
	}
	lines := render.SourceLines("", nil)
	for _, name := range r.outputs {
		if err := writeFile(cmd.Context(), name, func(w io.Writer) error { return render.OverviewFile(w, name, build, lines) }); err != nil {
			return err
		}
	}
	if !slices.Contains(r.outputs, standardStream) {
		if _, err := io.WriteString(os.Stdout, styleFor(os.Stdout).Overview(build, int(r.top), lines)); err != nil {
			return err
		}
	}
	if len(additions) == 0 {
		return nil
	}
	note(styleFor(os.Stderr).Additions(additions, lines))
	note(fmt.Sprintf("globalopt: --baseline: there is start-up work that %s lacks\n", render.Printable(r.baseline)))
	return unmet
}

// readOverview merges the reports in some files and folders.
func readOverview(paths ...string) (*overview.Overview, error) {
	files, err := reportFiles(paths)
	if err != nil {
		return nil, err
	}
	var reports []*report.Report
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		more, err := overview.Read(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		reports = append(reports, more...)
	}
	return overview.Merge(reports), nil
}

// reportFiles replaces each folder by the JSON files in it. An empty one is an error, since a build
// that has collected nothing would pass any baseline.
func reportFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, filepath.Clean(path))
			continue
		}
		names, err := fs.Glob(os.DirFS(path), "*.json")
		if err != nil || len(names) == 0 {
			return nil, errors.Join(err, fmt.Errorf("%s holds no reports; fill it with globalopt cc --collect", path))
		}
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	slices.Sort(files)
	return slices.Compact(files), nil
}
