package launcher

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/globalopt/globalopt/internal/ir/startup"
)

// mayFold reports whether an object file has constructors, or names a function that guards a first use.
func mayFold(object []byte) bool {
	names := func(function string) bool { return bytes.Contains(object, []byte(function)) }
	return mayHaveConstructors(object) || slices.ContainsFunc([]string{startup.GuardAcquire, "pthread_once", "call_once"}, names)
}

// mayHaveConstructors looks for the names by which an object file lists them.
func mayHaveConstructors(object []byte) bool {
	if bytes.HasPrefix(object, []byte(wasmMagic)) {
		return mayHaveWasmConstructors(object)
	}
	count := func(name string) int { return bytes.Count(object, []byte(name)) }
	// Priorities 0 and 1 are the sanitizers' own.
	return count(".init_array") > count(".init_array.0\x00")+count(".init_array.1\x00") ||
		count(".ctors")+count("__mod_init_func")+count(".CRT$X")+count("llvm.global_ctors") > 0
}

// hasNewNumberedLabel reports whether an object has a private label such as .Lstr.12 that its IR
// lacks. LLVM takes the number from a counter that IR does not record, so the plain compiler may
// have chosen another.
func hasNewNumberedLabel(object, ir []byte) bool {
	defined := map[string]bool{}
	for line := range bytes.Lines(ir) {
		if global, ok := bytes.CutPrefix(line, []byte("@")); ok {
			name, _, _ := bytes.Cut(global, []byte(" = "))
			defined[string(bytes.Trim(name, `"`))] = true
		}
	}
	// One pattern for ELF and one for Mach-O, since a search is fast only with a fixed start.
	for _, prefix := range []string{`\.L`, `\x00l_`} {
		for _, label := range regexp.MustCompile(prefix+`([\w.$]+\.\d+)\x00`).FindAllSubmatch(object, -1) {
			if !defined[string(label[1])] {
				return true
			}
		}
	}
	return false
}
