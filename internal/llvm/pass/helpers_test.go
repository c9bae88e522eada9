package pass_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

func needNative(t *testing.T) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs are written for x86-64 Linux")
	}
}

func tryFold(ctx context.Context, name, text string, o pass.Options) (string, *plan.Plan, error) {
	f, err := irtext.Parse(name, []byte(text))
	if err != nil {
		return "", nil, err
	}
	result, err := pass.Run(ctx, f, o)
	if err != nil {
		return "", nil, err
	}
	var out strings.Builder
	_, err = result.Output.WriteTo(&out)
	return out.String(), result.Plan, err
}

// fold runs the pass on valid IR, on which it must not fail or meet a bug of its own.
func fold(t testing.TB, name, text string, o pass.Options) (string, *plan.Plan) {
	t.Helper()
	out, p, err := tryFold(t.Context(), name, text, o)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if r := refusalFor(p, engine.InternalError); r != nil {
		t.Errorf("%s: %v", name, r)
	}
	return out, p
}

func refusalFor(p *plan.Plan, reason engine.Reason) *engine.Refusal {
	for _, c := range p.Constructors {
		for _, r := range c.Refusals {
			if r.Reason == reason {
				return r
			}
		}
	}
	return nil
}

var outcomeNames = [...]string{plan.Kept: "kept", plan.Split: "split", plan.Folded: "folded"}

// parseOptions reads options spelled as flags. The files that they name lie in a folder.
func parseOptions(t testing.TB, folder string, words []string) (o pass.Options) {
	t.Helper()
	flags := flag.NewFlagSet("fold", flag.ContinueOnError)
	flags.BoolVar(&o.StaticHeap, "static-heap", false, "")
	flags.BoolVar(&o.StrictOrder, "strict-order", false, "")
	flags.BoolVar(&o.RunsFirst, "runs-first", false, "")
	flags.BoolVar(&o.FromSource, "from-source", false, "")
	flags.BoolVar(&o.Linked, "linked", false, "")
	flags.BoolVar(&o.WholeProgram, "whole-program", false, "")
	flags.BoolVar(&o.NoFirstUse, "no-first-use", false, "")
	flags.BoolVar(&o.NoExit, "no-exit", false, "")
	flags.Uint64Var(&o.MaxSteps, "max-steps", 0, "")
	flags.Uint64Var(&o.MaxMemory, "max-memory", 0, "")
	flags.Int64Var(&o.MaxGrowth, "max-growth", 0, "")
	flags.Func("entry", "", func(name string) error { o.Entries = append(o.Entries, name); return nil })
	flags.Func("keep", "", func(pattern string) error { o.Keep = append(o.Keep, pattern); return nil })
	flags.Func("with", "", func(name string) error {
		text, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		f, err := irtext.Parse(name, text)
		if err == nil {
			o.Libraries = append(o.Libraries, f.Module)
		}
		return err
	})
	if err := flags.Parse(words); err != nil {
		t.Fatal(err)
	}
	return o
}
