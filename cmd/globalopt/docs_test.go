package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(console|sh)\n(.*?)^```$")
	prompt      = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
	invocation  = regexp.MustCompile(`(?m)\bglobalopt( +(?:explain|verify|run|call|cc|go|cargo)\b)?((?: +[^\s#|&;"]+)*)`)
	longFlag    = regexp.MustCompile(`^--[a-z][a-z-]*`)
)

// TestDocs runs the console blocks of each page, in order and in one folder, and compares the
// output. In sh blocks, which need a project around them, it checks that the flags exist.
func TestDocs(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs/*.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			dir := docsFolder(t, string(text))
			for _, block := range fencedBlock.FindAllStringSubmatch(string(text), -1) {
				if block[1] == "console" {
					runConsole(t, dir, block[2])
				} else {
					checkFlags(t, block[2])
				}
			}
		})
	}
}

func docsFolder(t *testing.T, page string) string {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))); err != nil {
		t.Fatal(err)
	}
	tools := []string{"clang", "clang++", "opt", "llvm-link"}
	if strings.Contains(page, "$ qemu-system-arm") {
		tools = append(tools, "ld.lld", "llvm-size", "qemu-system-arm")
	}
	if err := linkTools(t, filepath.Join(dir, ".tools"), tools...); err != nil {
		t.Fatal(err)
	}
	return dir
}

func runConsole(t *testing.T, dir, block string) {
	checkout, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	// The examples' Go code builds in the checkout, and the command is the one under test.
	adapt := strings.NewReplacer("go run ./cmd/globalopt", "globalopt", "go run ./", `go run -C "$CHECKOUT" ./`)
	outputs := prompt.Split(block, -1)[1:]
	for i, command := range prompt.FindAllStringSubmatch(block, -1) {
		cmd := exec.Command("bash", "-o", "pipefail", "-c", adapt.Replace(command[1]))
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "CHECKOUT="+checkout, fmt.Sprintf("PATH=%s/.tools:%s", dir, os.Getenv("PATH")))
		got, err := cmd.CombinedOutput()
		want := strings.TrimSpace(outputs[i])
		pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$"
		// A command that is shown with its output may be shown failing.
		if want == "" && err != nil || want != "" && !regexp.MustCompile(pattern).MatchString(strings.TrimSpace(string(got))) {
			t.Fatalf("$ %s\nerror: %v\ngot:\n%s\nwant:\n%s", command[1], err, got, want)
		}
	}
}

func checkFlags(t *testing.T, block string) {
	for _, match := range invocation.FindAllStringSubmatch(block, -1) {
		command := strings.Fields(match[1])
		known := strings.Fields(help(t, command...))
		for _, word := range strings.Fields(match[2]) {
			if word == "--" || len(command) > 0 && !strings.HasPrefix(word, "-") && slices.Contains([]string{"cc", "go", "cargo", "run"}, command[0]) {
				break // the rest belongs to another program
			}
			if flag := longFlag.FindString(word); flag != "" && !slices.Contains(known, flag) {
				t.Errorf("%s: there is no flag %s", match[0], flag)
			}
		}
	}
}

func help(t *testing.T, command ...string) string {
	text, err := exec.Command("globalopt", append(command, "--help")...).CombinedOutput()
	if err != nil {
		t.Fatalf("globalopt %v --help: %v\n%s", command, err, text)
	}
	return string(text)
}

func TestEveryFlagIsDocumented(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(root, "docs/command-line.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"", "explain", "report", "verify", "cc", "cargo", "run", "call"} {
		_, flags, _ := strings.Cut(help(t, strings.Fields(command)...), "Flags:")
		for word := range strings.FieldsSeq(flags) {
			if flag := longFlag.FindString(word); flag != "" && !strings.Contains(string(page), "`"+flag) {
				t.Errorf("globalopt %s %s is not in the page", command, flag)
			}
		}
	}
}
