package load

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// split divides GOFLAGS or the flags of a tool as the go command does: quotes count only around a whole word.
func split(text string) []string {
	words := regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(text, -1)
	for i, w := range words {
		if len(w) > 1 && (w[0] == '\'' || w[0] == '"') {
			words[i] = w[1 : len(w)-1]
		}
	}
	return words
}

// values returns what is given to a build flag, first by GOFLAGS.
func (c Config) values(env Settings, name string, isBoolean bool) []string {
	return valuesIn(append(split(env.GOFLAGS), c.Flags...), name, isBoolean)
}

func valuesIn(words []string, name string, isBoolean bool) (values []string) {
	for i, w := range words {
		switch flag, value, joined := strings.Cut(w, "="); {
		case flag != "-"+name && flag != "--"+name:
		case joined:
			values = append(values, value)
		case isBoolean:
			values = append(values, "true")
		case i+1 < len(words):
			values = append(values, words[i+1])
		}
	}
	return values
}

// Obstacle returns the build flag that keeps a build from folding anything, or "".
func (c Config) Obstacle(env Settings) string {
	last := func(name string, isBoolean bool) string {
		values := append([]string{""}, c.values(env, name, isBoolean)...)
		return values[len(values)-1]
	}
	if c.values(env, "toolexec", false) != nil {
		return "another -toolexec program"
	}
	if mode := last("buildmode", false); mode == "plugin" || mode == "shared" {
		return "-buildmode=" + mode
	}
	for _, name := range []string{"asan", "msan", "linkshared"} {
		if isSet, _ := strconv.ParseBool(last(name, true)); isSet {
			return "-" + name
		}
	}
	return ""
}

// LinkerSet returns the variables that -X sets in the link of a command, or of any command if the path is "".
// Of the -ldflags whose patterns match a command, only the last counts.
func (c Config) LinkerSet(ctx context.Context, env Settings, command string) (names []string, err error) {
	for _, value := range slices.Backward(c.values(env, "ldflags", false)) {
		pattern, flags := "all", strings.TrimSpace(value)
		if flags != "" && !strings.HasPrefix(flags, "-") {
			pattern, flags, _ = strings.Cut(flags, "=")
		}
		if pattern == "all" {
			return append(names, assigned(flags)...), nil
		} else if command == "" {
			names = append(names, assigned(flags)...)
			continue
		}
		paths, err := c.output(ctx, slices.Concat([]string{"list", "-e", "-find"}, c.Flags, []string{"--", pattern})...)
		if err != nil || slices.Contains(strings.Fields(string(paths)), command) {
			return assigned(flags), err
		}
	}
	return names, nil
}

// assigned returns the variables that -X sets among the linker's flags.
func assigned(flags string) (names []string) {
	for _, assignment := range valuesIn(split(flags), "X", false) {
		name, _, _ := strings.Cut(assignment, "=")
		names = append(names, name)
	}
	return names
}
