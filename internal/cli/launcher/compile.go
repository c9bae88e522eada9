package launcher

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A compile is a command that turns one C or C++ file into one object file.
type compile struct {
	compiler       string
	source, object string
	language       string   // as -x spells it
	obstacle       string   // why it cannot be folded, if it cannot
	args           []string // with response files expanded
}

// parseCompile returns nil for any other command, such as a link.
func parseCompile(command []string) *compile {
	args, ok := expand(command[1:], 0)
	if !ok {
		return nil
	}
	line, ok := readCommandLine(command[0], args)
	if !ok || !line.compilesOnly || len(line.inputs) != 1 || !line.inputs[0].isSource() {
		return nil
	}
	source := line.inputs[0]
	c := &compile{
		compiler: command[0], args: args, source: source.path, language: source.language, obstacle: line.obstacle,
		object: line.outputOr(replaceExtension(filepath.Base(source.path), ".o")),
	}
	if info, err := os.Stat(c.object); err == nil && !info.Mode().IsRegular() {
		return nil // a device or a pipe cannot be replaced
	}
	if _, err := os.Stat(filepath.Dir(c.object)); err != nil {
		return nil // the compiler has words for that
	}
	return c
}

// isRegularFile is false for a pipe, which could be read only once.
func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// dependencyNames spells out the names that the driver would derive from the object's for a
// dependency file.
func (c *compile) dependencyNames() (flags []string) {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(c.args, func(flag string) bool { return hasAnyPrefix(flag, prefixes...) })
	}
	if !has("-MD", "-MMD", "-Wp,-M") {
		return nil
	}
	if !has("-MF", "-Wp,-MD,", "-Wp,-MMD,") {
		flags = append(flags, "-MF", replaceExtension(c.object, ".d"))
	}
	if !has("-MT", "-MQ") {
		flags = append(flags, "-MQ", c.object)
	}
	return flags
}

// rarelyHasConstructors is true for C, where only an attribute makes one.
func (c *compile) rarelyHasConstructors() bool {
	return c.language == "c" || c.language == "cpp-output"
}

// languageOf returns a file's language given the -x before it, or "" if it is not one that folds.
func languageOf(path, language, compiler string) string {
	if language == "none" {
		// Like g++, clang++ takes a C file for C++.
		asCXX := strings.Contains(filepath.Base(compiler), "++")
		switch extension := filepath.Ext(path); {
		case extension == ".c" && !asCXX:
			return "c"
		case extension == ".i" && !asCXX:
			return "cpp-output"
		case extension == ".i" || extension == ".ii":
			return "c++-cpp-output"
		case slices.Contains([]string{".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CC", ".CPP", ".CXX"}, extension):
			return "c++"
		}
	}
	if slices.Contains([]string{"c", "cpp-output", "c++", "c++-cpp-output"}, language) {
		return language
	}
	return ""
}

// isClang reports whether a program is clang's GCC-style driver, under any name that links to it.
func isClang(program string) bool {
	if name := filepath.Base(program); strings.Contains(name, "clang") {
		return isClangName(name)
	}
	return isClangName(filepath.Base(resolve(program)))
}

// resolve returns the file that running a program would execute, or "".
func resolve(program string) string {
	path, err := exec.LookPath(program)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	if err != nil {
		return ""
	}
	return path
}

// isClangName accepts names such as clang, clang++-19 and aarch64-linux-android21-clang.exe.
func isClangName(name string) bool {
	name = strings.TrimRight(strings.TrimSuffix(name, ".exe"), "-.0123456789")
	return strings.HasSuffix(strings.TrimSuffix(name, "++"), "clang")
}

func replaceExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
