package launcher

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func inProject(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"a.cpp": "", "b.c": "", "c.s": "", "d.h": "", "e.inc": "",
		"outer.rsp": "\xef\xbb\xbf-O2 @inner.rsp\r\n", "inner.rsp": `-c "-DX=\"a b\"" a.cpp`, "loop.rsp": "@loop.rsp",
	} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCompiles(t *testing.T) {
	inProject(t)
	for _, tt := range []struct{ command, source, language, object string }{
		{"clang++ -O2 -c a.cpp", "a.cpp", "c++", "a.o"},
		{"clang++ -c b.c", "b.c", "c++", "b.o"},
		{"clang-19 -c b.c -ox.obj -I inc", "b.c", "c", "x.obj"},
		{"clang -include d.h -c -x c++ e.inc", "e.inc", "c++", "e.o"},
		{"clang -c b.c -MMD -MT t -MF f -o y.o", "b.c", "c", "y.o"},
		{"arm-none-eabi-clang++.exe @outer.rsp", "a.cpp", "c++", "a.o"},
	} {
		c := parseCompile(strings.Fields(tt.command))
		if c == nil || c.obstacle != "" || c.source != tt.source || c.language != tt.language || c.object != tt.object {
			t.Errorf("%+v is taken for %+v", tt, c)
		}
	}
}

func TestSplitCommands(t *testing.T) {
	commands, rest := splitCommands([]byte("Target: x\n" + ` "clang" "" "a\"\$\\" "b` + "\n" + `c"` + "\r\n" + ` "as"` + "\n (in-process)\n"))
	want := [][]string{{"clang", "", `a"$\`, "b\nc"}, {"as"}}
	if !slices.EqualFunc(commands, want, slices.Equal) || string(rest) != "Target: x\n (in-process)\n" {
		t.Errorf("got %q and %q, want %q and the other lines", commands, rest, want)
	}
}

func TestPassThrough(t *testing.T) {
	inProject(t)
	for _, command := range []string{
		"clang a.cpp -o a", // a link
		"clang -c -E a.cpp",
		"clang -c -S a.cpp",
		"clang -c -emit-llvm a.cpp",
		"clang -c c.s",
		"clang -c d.h",
		"clang -c -x c++-header a.cpp",
		"clang -c -Xclang -emit-pch a.cpp",
		"clang -c a.cpp b.c",
		"clang -c missing.c",
		"clang -c -x c -",
		"clang -c a.cpp -o -",
		"clang -c a.cpp -o",
		"clang -c a.cpp -o missing/a.o",
		"clang -c a.cpp -o " + os.DevNull,
		"clang -c a.cpp --coverage",
		"clang -c b.c -fropi",
		"clang -c a.cpp -fsanitize-coverage=trace-pc",
		"clang -c a.cpp --unknown-flag value",
		"clang -c a.cpp @missing.rsp",
		"clang -c a.cpp @loop.rsp",
		"clang-cl -c a.cpp",
		"clang-tidy -c a.cpp",
		"g++ -c a.cpp",
	} {
		if c := parseCompile(strings.Fields(command)); c != nil && c.obstacle == "" {
			t.Errorf("%s does not pass through", command)
		}
	}
}

func TestJoinInvertsSplit(t *testing.T) {
	word := rapid.StringOfN(rapid.RuneFrom([]rune("a \t\n\\\"'@$é")), 1, 8, -1)
	for seed := range 500 {
		args := rapid.SliceOf(word).Example(seed)
		if got := Split(join(args)); !slices.Equal(got, args) {
			t.Errorf("Split(join(%q)) = %q", args, got)
		}
	}
}
