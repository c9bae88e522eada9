package launcher

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// IsCommand reports whether a word starts a compiler command, and so cannot name a module.
func IsCommand(word string) bool {
	if strings.HasPrefix(word, "-") || filepath.Ext(word) == ".ll" || filepath.Ext(word) == ".bc" {
		return false
	}
	hasFolder := filepath.Base(word) != word // a bare cc is the subcommand
	return programName(word) == "distcc" || isClangName(filepath.Base(word)) || hasFolder && isClang(word)
}

func programName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".exe") }

// wrap turns "globalopt cc ccache clang" inside out, and likewise for distcc. Neither tool handles
// IR as input, so each must stand outside both stages to cache or distribute them.
func wrap(ctx context.Context, command []string, config Config) (process, bool) {
	if len(command) < 2 {
		return process{}, false
	}
	switch tool := programName(command[0]); {
	case tool == "distcc" && isClang(command[1]):
		// The server has neither this process's path nor its environment.
		args := slices.Concat([]string{command[0], "globalopt", "cc"}, config.Flags, command[1:])
		return process{args: args, env: environment(FlagsVariable + "=")}, true
	case tool == "ccache" && isClang(command[1]):
		return underCcache(ctx, command[0], command, config)
	case isClangName(tool):
		// Some systems put links to ccache, named after the compilers, first in PATH.
		if target := resolve(command[0]); programName(target) == "ccache" {
			return underCcache(ctx, target, command, config)
		}
	}
	return process{}, false
}

// underCcache makes ccache run the compiler through this program, and adds to its key all that the
// fold depends on. Otherwise folded and plain objects would be taken for each other.
func underCcache(ctx context.Context, ccache string, command []string, config Config) (process, bool) {
	self, err := os.Executable()
	if err != nil {
		return process{}, false
	}
	shown, err := process{args: []string{ccache, "--show-config"}}.capture(ctx)
	if err != nil || shown.code != 0 {
		return process{}, false
	}
	files := append([]string{self}, config.Inputs...)
	if others := setting(shown.stdout, "extra_files_to_hash"); others != "" {
		files = append(files, others)
	}
	flags := join(config.Flags)
	// ccache splits the prefix at spaces, so the program goes by its name, first in PATH if need be.
	prefix, path := self, os.Getenv("PATH")
	if strings.Contains(self, " ") {
		prefix, path = filepath.Base(self), filepath.Dir(self)+string(os.PathListSeparator)+path
	}
	env := environment(
		"PATH="+path,
		FlagsVariable+"="+flags,
		"CCACHE_PREFIX="+prefix+" "+setting(shown.stdout, "prefix_command"),
		"CCACHE_EXTRAFILES="+strings.Join(files, string(os.PathListSeparator)),
		// ccache would expand a $ here.
		"CCACHE_NAMESPACE="+setting(shown.stdout, "namespace")+"globalopt"+strings.ReplaceAll(flags, "$", `\x24`),
	)
	if config.Collects {
		env = append(env, "CCACHE_RECACHE=1")
	}
	return process{args: command, env: env}, true
}

// setting finds a value among lines such as "(default) namespace = ".
func setting(config []byte, name string) string {
	_, value, _ := strings.Cut(string(config), ") "+name+" =")
	value, _, _ = strings.Cut(value, "\n")
	return strings.TrimSpace(value)
}

// environment returns this process's environment with some NAME=value pairs replaced.
func environment(pairs ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(old string) bool {
		name, _, _ := strings.Cut(old, "=")
		return slices.ContainsFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
	})
	return append(env, pairs...)
}
