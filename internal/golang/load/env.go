package load

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A Config says where and how the go command runs.
type Config struct {
	Dir   string   // empty for the current directory
	Env   []string // nil for the environment of this process
	Flags []string // build flags
}

// Settings are the values that `go env` gives for the variables of these names.
type Settings struct{ GOVERSION, GOFLAGS, GOARCH, GOAMD64 string }

// Settings asks the go command for them. flags are those of `go env`.
func (c Config) Settings(ctx context.Context, flags ...string) (s Settings, err error) {
	out, err := c.output(ctx, slices.Concat([]string{"env"}, flags, []string{"-json", "GOVERSION", "GOFLAGS", "GOARCH", "GOAMD64"})...)
	if err == nil {
		err = json.Unmarshal(out, &s)
	}
	return s, err
}

// Target returns what the go command builds for, or an error that wraps [ErrUnsupported].
func (s Settings) Target() (source.Target, error) {
	release, err := gc.ParseRelease(s.GOVERSION)
	if err != nil {
		return source.Target{}, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	return source.NewTarget(release, s.GOARCH, s.GOAMD64), nil
}

// output runs the go command. If that fails, the error is in its own words.
func (c Config) output(ctx context.Context, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.Dir, c.Env, &stderr
	out, err := cmd.Output()
	if text := strings.TrimSpace(stderr.String()); err != nil && text != "" {
		err = errors.New(text)
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return out, nil
}
