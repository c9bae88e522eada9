package toolexec

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/schedule"
)

// Options are what the user has asked of each link.
type Options struct {
	schedule.Options
	// RequireAll fails the link if an initializer of the main module is left.
	RequireAll bool
}

const optionsFlag = "-options="

// Args returns the arguments that come before a tool's path, for [Parse] to read. They need no quotes.
func (o Options) Args() []string {
	if o.MaxSteps == 0 && o.MaxMemory == 0 && len(o.Keep) == 0 && !o.NoFirstUse && !o.RequireAll {
		return nil
	}
	text, _ := json.Marshal(o) // numbers and strings cannot fail
	return []string{optionsFlag + base64.RawURLEncoding.EncodeToString(text)}
}

// Parse reads the options, the path of a tool and its arguments.
func Parse(args []string) (t Tool, err error) {
	if len(args) > 0 && strings.HasPrefix(args[0], optionsFlag) {
		text, err := base64.RawURLEncoding.DecodeString(args[0][len(optionsFlag):])
		if err = errors.Join(err, json.Unmarshal(text, &t.Options)); err != nil {
			return t, fmt.Errorf("bad %s: %w", args[0], err)
		}
		args = args[1:]
	}
	if len(args) == 0 {
		return t, errors.New("no tool is given")
	}
	t.Path, t.Args = args[0], args[1:]
	return t, nil
}

// ErrUnmet is wrapped by the error for start-up work that [Options.RequireAll] forbids.
var ErrUnmet = errors.New("--require-all: start-up work is left")

// requireAll returns an error that lists the kept initializers of the main module.
func requireAll(kept map[string][]string, config *importConfig) error {
	var left strings.Builder
	for _, id := range slices.Sorted(maps.Keys(kept)) {
		if id == mainID || config.module != "" && strings.HasPrefix(id+"/", config.module+"/") {
			fmt.Fprintf(&left, "\n# %s\n%s", id, strings.Join(kept[id], "\n"))
		}
	}
	if left.Len() > 0 {
		return fmt.Errorf("%w%s", ErrUnmet, &left)
	}
	return nil
}

// mainPaths returns those of the main package and its module from the quoted build information, or "".
func mainPaths(quoted string) (command, module string) {
	info, _ := strconv.Unquote(quoted)
	_, command, _ = strings.Cut(info, "path\t")
	command, _, _ = strings.Cut(command, "\n")
	_, module, _ = strings.Cut(info, "\nmod\t")
	module, _, _ = strings.Cut(module, "\t")
	return command, module
}
