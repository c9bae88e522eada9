package cargodriver

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A rustcCommand holds the options of a rustc command, each with its values in order. That of `-C lto=fat` is "-Clto".
type rustcCommand map[string][]string

func parseRustc(args []string) rustcCommand {
	c := rustcCommand{}
	for args = expand(args); len(args) > 0; args = args[1:] {
		arg := args[0]
		switch arg {
		case "-C", "-Z", "--codegen", "--crate-name", "--crate-type", "--out-dir", "--target", "--emit":
			if len(args) > 1 {
				arg, args = arg+"="+args[1], args[1:]
			}
		}
		arg = strings.NewReplacer("--codegen=", "-C", "-C=", "-C", "-Z=", "-Z").Replace(arg)
		name, value, _ := strings.Cut(arg, "=")
		name = strings.ReplaceAll(name, "_", "-")
		c[name] = append(c[name], value)
	}
	return c
}

// expand replaces each @file with its lines. Cargo and rustc resort to one for a long command.
func expand(args []string) (expanded []string) {
	for _, arg := range args {
		if path, isFile := strings.CutPrefix(arg, "@"); isFile {
			if text, err := os.ReadFile(path); err == nil {
				expanded = append(expanded, strings.Split(strings.TrimRight(string(text), "\n"), "\n")...)
				continue
			}
		}
		expanded = append(expanded, arg)
	}
	return expanded
}

// last returns the value that counts, or "".
func (c rustcCommand) last(option string) string {
	if values := c[option]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// linksProgram reports whether the command makes something for the user to run. Build scripts and
// the tests of procedural macros are for the build's own use. So are the probes that a build script
// links, which unlike cargo does not ask for a list of their inputs.
func (c rustcCommand) linksProgram() bool {
	kinds := c["--crate-type"]
	isProgram := c["--test"] != nil || slices.Contains(kinds, "bin") || slices.Contains(kinds, "cdylib")
	outputs := strings.Split(strings.Join(c["--emit"], ","), ",")
	return isProgram && c["--out-dir"] != nil && slices.Contains(outputs, "link") && slices.Contains(outputs, "dep-info") &&
		!strings.HasPrefix(c.last("--crate-name"), "build_script_") && c["-Cprefer-dynamic"] == nil
}

// stem returns the path of the command's outputs, without an extension.
func (c rustcCommand) stem() string {
	return filepath.Join(c.last("--out-dir"), c.last("--crate-name")+c.last("-Cextra-filename"))
}

// obstacle says why the program cannot be compiled by LLVM's tools as rustc would, or returns "".
func (c rustcCommand) obstacle() string {
	host := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH] + "-unknown-" + runtime.GOOS + "-gnu"
	if target := cmp.Or(c.last("--target"), host); runtime.GOOS != "linux" || !isSupported(target) {
		return "only Linux on x86-64 and AArch64 is supported"
	}
	if c["-Clto"] == nil || !slices.Contains([]string{"", "fat", "yes", "on", "y", "true"}, c.last("-Clto")) || len(c["--crate-type"]) > 1 {
		return "cargo does not build it with fat link-time optimization"
	}
	for _, option := range slices.Sorted(maps.Keys(c)) {
		if strings.HasPrefix(option, "-Z") || strings.HasPrefix(option, "-C") && !isUnderstood(option[2:], c.last(option)) {
			return fmt.Sprintf("%s is not supported", option)
		}
	}
	return ""
}

func isSupported(target string) bool {
	arch, system, _ := strings.Cut(target, "-unknown-")
	return (arch == "x86_64" || arch == "aarch64") && (system == "linux-gnu" || system == "linux-musl")
}

// isUnderstood reports whether all that a -C option does is in the bitcode, or is passed on to LLVM's tools or the linker.
func isUnderstood(option, value string) bool {
	switch option {
	case "split-debuginfo":
		return value == "off"
	case "relocation-model":
		return value == "pic" || value == "pie" || value == "static"
	case "codegen-units", "collapse-macro-debuginfo", "debug-assertions", "debuginfo", "default-linker-libraries", "dwarf-version",
		"embed-bitcode", "extra-filename", "force-frame-pointers", "force-unwind-tables", "incremental", "link-arg", "link-args",
		"link-self-contained", "linker", "linker-features", "linker-flavor", "lto", "metadata", "no-redzone", "opt-level",
		"overflow-checks", "panic", "relro-level", "rpath", "strip", "symbol-mangling-version", "target-cpu", "target-feature":
		return true
	}
	return false
}
