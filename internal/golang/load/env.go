package load

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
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
	cmd := exec.CommandContext(ctx, "go", slices.Concat([]string{"env"}, flags, []string{"-json", "GOVERSION", "GOFLAGS", "GOARCH", "GOAMD64"})...)
	cmd.Dir, cmd.Env = c.Dir, c.Env
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return s, errors.New(strings.TrimSpace(string(exit.Stderr)))
	} else if err != nil {
		return s, err
	}
	err = json.Unmarshal(out, &s)
	return s, err
}
