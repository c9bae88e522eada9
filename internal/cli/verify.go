package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/globalopt/globalopt/internal/cli/verify"
	"github.com/globalopt/globalopt/internal/diag/render"
)

// verifying is the verify command.
type verifying struct {
	options
	setup verify.Setup
	stdin string
}

func verifyCommand() *cobra.Command {
	var v verifying
	cmd := &cobra.Command{
		Use:   "verify IN.ll [-- LINKFLAG...]",
		Short: "Build and run a program with and without folding, and compare",
		Long: `verify links the module and its folded form with the installed clang, runs both,
and compares standard output, standard error and exit status. It exits 1 if they
differ. What follows -- goes to the link: other objects, libraries, sanitizers.`,
		Example: `  globalopt verify tables.ll
  globalopt verify --heap=static server.ll --arg=--self-test -- util.o -lpthread`,
		Args:              needArgs(1, "a module"),
		ValidArgsFunction: completeModules,
		RunE:              v.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&v.setup.Compiler, "clang", "", "link with `PROGRAM` (default the clang++ of the module's release)")
	flags.StringArrayVar(&v.setup.Args, "arg", nil, "pass `ARG` to the program (repeatable)")
	flags.StringVar(&v.stdin, "stdin", "", "give the program `FILE` as its standard input")
	flags.DurationVar(&v.setup.Timeout, "timeout", time.Minute, "stop a run that lasts longer")
	v.register(cmd)
	return cmd
}

func (v *verifying) run(cmd *cobra.Command, args []string) (err error) {
	if dash := cmd.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) > 1) {
		return usageError(cmd, errors.New("verify takes one module; put link flags and other files after --"))
	}
	if err := v.checkRecords(args[:1], ""); err != nil {
		return usageError(cmd, err)
	}
	v.setup.LinkFlags = args[1:]
	if v.stdin != "" {
		if v.setup.Stdin, err = os.ReadFile(v.stdin); err != nil {
			return err
		}
	}
	j, err := v.foldPath(cmd.Context(), args[0], v.newKeepCheck(1))
	if err != nil {
		return err
	}
	if err := j.writeRecords(cmd.Context(), args[0]); err != nil {
		return err
	}
	r := j.brief()
	note(styleFor(os.Stderr).Summary(r))
	if err := v.compare(cmd, j); err != nil {
		return err
	}
	return j.require(r)
}

func (v *verifying) compare(cmd *cobra.Command, j *job) error {
	folded, err := j.folded()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	verdict, err := verify.Compare(ctx, j.text, folded, v.setup)
	if err != nil {
		return fmt.Errorf("%s: %w", j.name, err)
	}
	if _, err := fmt.Printf("%s: %s\n", render.Printable(j.name), render.PrintableLines(verdict.Text)); err != nil {
		return err
	}
	if !verdict.Same {
		return unmet
	}
	return nil
}
