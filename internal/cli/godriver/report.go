package godriver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/gopass"
	"github.com/globalopt/globalopt/internal/cli/atomicfile"
	"github.com/globalopt/globalopt/internal/diag/render"
	"github.com/globalopt/globalopt/internal/golang/toolexec"
	"github.com/globalopt/globalopt/report"
)

// takesValue reports whether a flag is followed by its value, unless joined to it by =.
func takesValue(flag string) bool {
	return slices.Contains([]string{
		"C", "asmflags", "buildmode", "compiler", "covermode", "coverpkg", "gcflags", "installsuffix", "ldflags", "mod", "modfile", "overlay", "p", "pgo",
		"pkgdir", "report", "tags", "toolexec",
	}, flag)
}

// A reportRequest is the command line of `go report`.
type reportRequest struct {
	options      gopass.Options
	patterns     []string
	file         string // for the full report; "-" is standard output
	asJSON, help bool
}

func parseReportArgs(args []string) (r reportRequest, err error) {
	for ; ; args = args[1:] {
		if args, err = takeFlags(args, &r.options); err != nil {
			return r, err
		} else if len(args) == 0 {
			break
		}
		arg := args[0]
		flag, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if arg != flag && !joined && takesValue(flag) && len(args) > 1 {
			value, args = args[1], args[1:]
			arg += "=" + value
		}
		switch {
		case !strings.HasPrefix(arg, "-"):
			r.patterns = append(r.patterns, arg)
		case isHelp(arg):
			r.help = true
		case flag == "deps":
			r.options.Dependencies = value != "false"
		case flag == "json":
			r.asJSON = value != "false"
		case flag == "C":
			r.options.Dir = value
		case flag == "report":
			if r.file = value; value == "" {
				return r, errors.New("--report needs the name of a file")
			}
		default:
			r.options.Flags = append(r.options.Flags, arg)
		}
	}
	if r.asJSON && r.file != "" {
		return r, errors.New("give -json or --report, not both")
	}
	return r, nil
}

func runReport(ctx context.Context, args []string, stdout io.Writer) error {
	request, err := parseReportArgs(args)
	switch {
	case err != nil:
		return err
	case request.help:
		_, err := io.WriteString(stdout, usage)
		return err
	}
	if request.options.Globalopt, err = os.Executable(); err != nil {
		return err
	} else if request.asJSON {
		return request.printInitializers(ctx, stdout)
	}
	r, err := gopass.Report(ctx, request.options, request.patterns...)
	if err != nil {
		return err
	}
	return cmp.Or(request.write(ctx, r, stdout), request.require(r.Complete()))
}

// require applies --require-all.
func (request reportRequest) require(complete bool) error {
	if request.options.RequireAll && !complete {
		return toolexec.ErrUnmet
	}
	return nil
}

func (request reportRequest) write(ctx context.Context, r *report.Report, stdout io.Writer) error {
	if request.file == "-" {
		return r.WriteJSON(stdout)
	}
	if _, err := io.WriteString(stdout, render.Listing(r)); err != nil || request.file == "" {
		return err
	}
	return atomicfile.Write(ctx, request.file, func(w io.Writer) error {
		return render.File(w, request.file, r, render.SourceLines(request.options.Dir, nil))
	})
}

func (request reportRequest) printInitializers(ctx context.Context, stdout io.Writer) error {
	list, err := gopass.Analyze(ctx, request.options, request.patterns...)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "\t")
	complete := !slices.ContainsFunc(list, func(in gopass.Initializer) bool { return in.Kept != nil })
	return cmp.Or(encoder.Encode(append([]gopass.Initializer{}, list...)), request.require(complete))
}
