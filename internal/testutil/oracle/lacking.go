package oracle

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// lacks matches the ways in which compilers and linkers say that a part of a toolchain is absent.
var lacks = regexp.MustCompile(strings.Join([]string{
	`fatal error: '(\S+)' file not found`,
	`fatal error: (\S+): No such file or directory`,
	`cannot (?:find|open) (-l[^\s:]+|\S*/lib[^\s/]+\.(?:a|so)|\S*crt[^\s/]*\.o)\b`,
	`unable to find library (\S+)`,
	`invalid linker name in argument '(\S+)'`,
	`(\S+/LLVMgold\.so): error loading plugin`,
}, "|"))

// choosesLibraries matches the flags that say whose headers and libraries are wanted.
var choosesLibraries = regexp.MustCompile(`^(--target|-stdlib|-fsanitize)=`)

// skipIfLacking ends the test as [Missing] does if the messages of a tool that was given args say
// that a header, a library or a linker is not installed.
func skipIfLacking(t testing.TB, messages string, args []string) {
	t.Helper()
	match := lacks.FindStringSubmatch(messages)
	if match == nil {
		return
	}
	what := strings.Join(match[1:], "")
	for _, arg := range args {
		if choosesLibraries.MatchString(arg) {
			what += " for " + arg
		}
	}
	Missing(t, what)
}

// NeedBuild ends the test as [Missing] does unless a compiler has the standard headers and
// libraries that its flags call for. [Run] notices that by itself; this is for other ways to run it.
func NeedBuild(t testing.TB, compiler string, flags ...string) {
	t.Helper()
	name, header := "probe.c", "stdio.h"
	if strings.Contains(compiler, "++") {
		name, header = "probe.cpp", "cstdio"
	}
	source := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(source, []byte("#include <"+header+">\nint main(void) { return 0; }\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	Run(t, compiler, append([]string{source, "-o", source + ".out"}, flags...)...)
}
