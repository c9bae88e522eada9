package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/globalopt/globalopt/internal/cli/godriver"
)

func goCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "go build|run|test|install|report [ARG...]",
		Short:              "Run the go command with package initializers folded",
		ValidArgs:          []string{"build", "run", "test", "install", "report"},
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			return exitWith(godriver.Main(cmd.Context(), args, os.Stdin, os.Stdout, os.Stderr))
		},
	}
}
