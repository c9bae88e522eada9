package pass_test

import (
	"context"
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
