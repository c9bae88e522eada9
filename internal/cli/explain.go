package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/globalopt/globalopt/internal/diag/render"
)

func explainCommand() *cobra.Command {
	var o options
	var showDiff bool
	cmd := &cobra.Command{
		Use:   "explain [IN.ll]",
		Short: "Show what folds, what does not, and why",
		Long: `explain folds a module but writes no IR. It prints each variable that start-up
code sets, and for code that stays, the cause, the call chain and the remedy.
Compile with -g to see source lines.`,
		Example: `  globalopt explain tables.ll
  globalopt explain --diff --math=rounded tables.ll
  globalopt explain tables.ll --report tables.html`,
		ValidArgsFunction: completeModules,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return usageError(cmd, fmt.Errorf("explain takes one file, not %d", len(args)))
			}
			if err := o.checkRecords(args, ""); err != nil {
				return usageError(cmd, err)
			}
			path := append(args, standardStream)[0]
			j, err := o.foldPath(cmd.Context(), path, o.newKeepCheck(1))
			if err != nil {
				return err
			}
			if err := j.writeRecords(cmd.Context(), path); err != nil {
				return err
			}
			if o.report != standardStream {
				if err := j.explain(os.Stdout, showDiff); err != nil {
					return err
				}
			}
			return j.require(j.report())
		},
	}
	addDiff(cmd, &showDiff)
	o.register(cmd)
	return cmd
}

func addDiff(cmd *cobra.Command, diff *bool) {
	cmd.Flags().BoolVar(diff, "diff", false, "show each changed initializer, shortened")
}

func (j *job) explain(out *os.File, showDiff bool) (err error) {
	style, diff := styleFor(out), ""
	if showDiff {
		if diff, err = j.diff(style); err != nil {
			return err
		}
	}
	if diff != "" {
		diff += "\n"
	}
	_, err = io.WriteString(out, diff+style.Explanation(j.report(), j.lines()))
	return err
}

func (j *job) diff(style render.Style) (string, error) {
	changes, err := j.result.Changes()
	return style.Diff(changes), err
}
