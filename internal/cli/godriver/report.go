package godriver

import (
	"context"
	"encoding/json"
	"fmt"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/gopass"
)

// takesValue reports whether a build flag is followed by its value, unless joined to it by =.
func takesValue(flag string) bool {
	return slices.Contains([]string{
		"C", "asmflags", "buildmode", "compiler", "gcflags", "installsuffix", "ldflags", "mod", "modfile", "overlay", "p", "pgo", "pkgdir", "tags",
	}, flag)
}

func report(ctx context.Context, args []string, stdout io.Writer) error {
	var options gopass.Options
	var patterns []string
	asJSON := false
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		flag, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if arg != flag && !joined && takesValue(flag) && len(args) > 1 {
			value, args = args[1], args[1:]
			arg += "=" + value
		}
		switch {
		case !strings.HasPrefix(arg, "-"):
			patterns = append(patterns, arg)
		case isHelp(arg):
			_, err := io.WriteString(stdout, usage)
			return err
		case flag == "deps":
			options.Dependencies = value != "false"
		case flag == "json":
			asJSON = value != "false"
		case flag == "C":
			options.Dir = value
		default:
			options.Flags = append(options.Flags, arg)
		}
	}
	list, err := gopass.Analyze(ctx, options, patterns...)
	if err != nil {
		return err
	}
	if asJSON {
		encoder := json.NewEncoder(stdout)
		encoder.SetIndent("", "\t")
		return encoder.Encode(append([]gopass.Initializer{}, list...))
	}
	_, err = io.WriteString(stdout, listing(list))
	return err
}

func listing(list []gopass.Initializer) string {
	var b strings.Builder
	folded := 0
	for i, in := range list {
		if i == 0 || in.Package != list[i-1].Package {
			fmt.Fprintf(&b, "# %s\n", in.Package)
		}
		fmt.Fprintf(&b, "%s: %s: ", shorten(in.Position), in.Name)
		switch {
		case in.Kept == nil:
			folded++
			b.WriteString("folded\n")
		case in.Kept.Position.IsValid() && (in.Kept.Position.Line != in.Position.Line || in.Kept.Position.Filename != in.Position.Filename):
			fmt.Fprintf(&b, "kept: %s (%s)\n", in.Kept, shorten(in.Kept.Position))
		default:
			fmt.Fprintf(&b, "kept: %s\n", in.Kept)
		}
	}
	fmt.Fprintf(&b, "%d of %d initializers fold\n", folded, len(list))
	return b.String()
}

// shorten spells a position relative to the current directory, if it is below that.
func shorten(p token.Position) token.Position {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, p.Filename); err == nil && filepath.IsLocal(relative) {
			p.Filename = relative
		}
	}
	return p
}
