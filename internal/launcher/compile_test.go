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

func TestStages(t *testing.T) {
	inProject(t)
	for _, tt := range []struct{ command, front, back string }{
		{"clang++ -O2 -c a.cpp", "-O2 EMIT a.cpp", "-O2 TO a.o"},
		{"clang-19 -c b.c -oout/b.o -I inc", "-I inc EMIT b.c", "-I inc TO out/b.o"},
		{"clang -include d.h -c -x c++ e.inc", "-include d.h EMIT -x c++ e.inc", "-include d.h TO e.o"},
		{"clang -c b.c -MD -o x/y.obj", "-MD -MF x/y.d -MQ x/y.obj EMIT b.c", "TO x/y.obj"},
		{"clang -c b.c -MMD -MT t -MF f", "-MMD -MT t -MF f EMIT b.c", "TO b.o"},
		{"clang -c b.c -Wp,-MD,f", "-Wp,-MD,f -MQ b.o EMIT b.c", "TO b.o"},
		{"arm-none-eabi-clang++.exe @outer.rsp", `-O2 -DX="a b" EMIT a.cpp`, `-O2 -DX="a b" TO a.o`},
	} {
		c := parseCompile(strings.Fields(tt.command))
		if c == nil || c.obstacle != "" {
			t.Errorf("%s passes through", tt.command)
			continue
		}
		short := strings.NewReplacer(strings.Join(emitIR, " "), "EMIT", "-Qunused-arguments -c -o", "TO", " -x ir -", "", " -x none", "")
		show := func(p process) string { return short.Replace(strings.Join(p.args[1:], " ")) }
		if front, back := show(c.frontEnd(false)), show(c.backEnd(nil)); front != tt.front || back != tt.back {
			t.Errorf("%s:\n got %s | %s\nwant %s | %s", tt.command, front, back, tt.front, tt.back)
		}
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
