package launcher

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// A recipe is what clang's driver would run for a compile. Starting from it, and not from the user's
// flags, the stages can write elsewhere and yet agree with the plain compiler on every name that
// the driver derives from the source or the object.
type recipe struct {
	cc1      []string   // the compiler proper, without its output and input
	output   string     // the object, or assembly for the later commands
	later    [][]string // an external assembler, and what splits its debug information
	warnings []byte     // the driver's own
}

// listJobs has the driver print its commands in place of running them.
func listJobs(ctx context.Context, driver process) (commands [][]string, warnings []byte, err error) {
	driver.args = slices.Concat(driver.args, []string{"-###"})
	answer, err := driver.capture(ctx)
	if err != nil {
		return nil, nil, err
	}
	commands, messages := splitCommands(answer.stderr)
	// Older releases exit with 0 after an error.
	if answer.code != 0 || len(commands) == 0 || bytes.Contains(messages, []byte("error: ")) {
		return nil, nil, fmt.Errorf("the compiler does not list its commands: %s", firstLine(diagnosticsIn(messages)))
	}
	return commands, diagnosticsIn(messages), nil
}

// askDriver returns the recipe for a compile.
func askDriver(ctx context.Context, command []string, c *compile) (recipe, error) {
	commands, warnings, err := listJobs(ctx, process{args: command})
	if err != nil {
		return recipe{}, err
	}
	if slices.ContainsFunc(commands[1:], isCC1) || !isCC1(commands[0]) {
		return recipe{}, errors.New("the compiler does not make one module of it")
	}
	first := commands[0]
	output := slices.Index(first, "-o")
	input := []string{"-x", c.language, c.source}
	if output < 0 || output+2 > len(first) || !slices.Equal(first[output+2:], input) {
		return recipe{}, errors.New("the compiler's command has an unknown form")
	}
	return recipe{cc1: first[:output], output: first[output+1], later: commands[1:], warnings: warnings}, nil
}

func isCC1(command []string) bool { return len(command) > 1 && command[1] == "-cc1" }

// splitCommands separates the commands that -### prints from its other lines. Each argument stands
// in double quotes after a space, and may be empty or hold a line break.
func splitCommands(text []byte) (commands [][]string, rest []byte) {
	const argument = ` "((?s:[^"\\]|\\.)*)"`
	word, escape := regexp.MustCompile(argument), regexp.MustCompile(`\\(.)`)
	line := regexp.MustCompile(`(?m)^(?:` + argument + `)+\r?\n`)
	rest = line.ReplaceAllFunc(text, func(line []byte) []byte {
		var command []string
		for _, match := range word.FindAllSubmatch(line, -1) {
			command = append(command, escape.ReplaceAllString(string(match[1]), "$1"))
		}
		commands = append(commands, command)
		return nil
	})
	return commands, rest
}

// diagnosticsIn drops the version and the other facts that -### adds to the driver's messages.
func diagnosticsIn(messages []byte) (diagnostics []byte) {
	for line := range bytes.Lines(messages) {
		for _, level := range []string{"error: ", "warning: ", "note: ", "remark: "} {
			if bytes.Contains(line, []byte(level)) {
				diagnostics = append(diagnostics, line...)
				break
			}
		}
	}
	return diagnostics
}

// has reports whether the compiler proper gets a flag of some kind.
func (r *recipe) has(kind func(flag string) bool) bool { return slices.ContainsFunc(r.cc1, kind) }
