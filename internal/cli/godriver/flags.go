package godriver

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/gopass"
	"github.com/globalopt/globalopt/internal/cli/quantity"
)

// takeFlags reads globalopt's own flags from the start of args, and returns the rest. They must come
// before the go command's, since an argument after those may belong to the program or its tests.
func takeFlags(args []string, options *gopass.Options) (rest []string, err error) {
	for len(args) > 0 {
		n, err := takeFlag(args, options)
		if n == 0 || err != nil {
			return args, err
		}
		args = args[n:]
	}
	return args, nil
}

// takeFlag reads the first of args if it is one of globalopt's flags, and returns how many it has used.
func takeFlag(args []string, options *gopass.Options) (n int, err error) {
	flag, value, joined := strings.Cut(args[0], "=")
	var set func(string) error
	boolean := func(to *bool) func(string) error {
		if !joined {
			value, joined = "true", true
		}
		return func(text string) (err error) {
			*to, err = strconv.ParseBool(text)
			return err
		}
	}
	switch flag {
	case "--max-steps", "-max-steps":
		set = quantity.Count(&options.MaxSteps).Set
	case "--max-memory", "-max-memory":
		set = quantity.Bytes(&options.MaxMemory).Set
	case "--keep", "-keep":
		set = func(pattern string) error {
			options.Keep = append(options.Keep, pattern)
			return nil
		}
	case "--no-first-use", "-no-first-use":
		set = boolean(&options.NoFirstUse)
	case "--require-all", "-require-all":
		set = boolean(&options.RequireAll)
	default:
		return 0, nil
	}
	switch n = 1; {
	case joined:
	case len(args) > 1:
		value, n = args[1], 2
	default:
		return 0, fmt.Errorf("%s needs a value", flag)
	}
	if err := set(value); err != nil {
		return 0, fmt.Errorf("%s %s: %w", flag, value, err)
	}
	return n, nil
}
