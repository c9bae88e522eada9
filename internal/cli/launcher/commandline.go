package launcher

import (
	"cmp"
	"os"
	"strings"
)

// A commandLine is what a compiler's arguments ask for.
type commandLine struct {
	inputs       []input
	output       string // as -o gives it
	compilesOnly bool
	obstacle     string // why it cannot be folded, if it cannot
}

// An input is a file that a command line names.
type input struct {
	path     string
	language string // as -x spells it; empty if it is not one that folds
}

// readCommandLine reports false if the arguments ask for neither objects nor a link.
func readCommandLine(compiler string, args []string) (line commandLine, ok bool) {
	language := "none"
	for len(args) > 0 {
		n := 1 + valueCount(args[0])
		if n > len(args) || makesNoObject(args[0]) {
			return line, false
		}
		if rulesOutFolding(args[0]) {
			line.obstacle = args[0] + " needs the compile in one piece"
		}
		switch arg, group := args[0], args[:n]; {
		case arg == "-c":
			line.compilesOnly = true
		case strings.HasPrefix(arg, "-o") && !strings.HasPrefix(arg, "-obj"):
			line.output = strings.Join(group, "")[len("-o"):]
		case strings.HasPrefix(arg, "-x"):
			language = strings.Join(group, "")[len("-x"):]
		case arg == "-Xclang" && makesNoObject(group[1]):
			return line, false
		case !strings.HasPrefix(arg, "-"):
			line.inputs = append(line.inputs, input{arg, languageOf(arg, language, compiler)})
		}
		args = args[n:]
	}
	if !isClang(compiler) {
		line.obstacle = compiler + " is not clang"
	}
	return line, line.output != "-"
}

func (line commandLine) outputOr(otherwise string) string { return cmp.Or(line.output, otherwise) }

func (in input) isSource() bool { return in.language != "" && isRegularFile(in.path) }

// isStream reports whether the input is one, such as a pipe, that could be read only once.
func (in input) isStream() bool {
	info, err := os.Stat(in.path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// An lto is a kind of link-time optimization.
type lto uint8

const (
	noLTO lto = iota
	fullLTO
	thinLTO
)

// ltoMode returns the kind that the last flag on the matter asks for.
func ltoMode(args []string) (mode lto) {
	for _, arg := range args {
		switch {
		case arg == "-fno-lto":
			mode = noLTO
		case arg == "-flto=thin":
			mode = thinLTO
		case arg == "-flto" || strings.HasPrefix(arg, "-flto="):
			mode = fullLTO
		}
	}
	return mode
}
