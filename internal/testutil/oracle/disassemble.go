package oracle

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Disassemble returns the instructions that llvm-mc reads in machine code, with single spaces and
// without comments. The flags name the target, whose comments start with commentMark.
func Disassemble(t testing.TB, code []byte, commentMark string, flags ...string) (lines []string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "code")
	if err := os.WriteFile(path, fmt.Appendf(nil, "% #x", code), 0o600); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(Run(t, "llvm-mc", append([]string{"--disassemble", path}, flags...)...))) {
		line, _, _ = strings.Cut(line, commentMark)
		if words := strings.Fields(line); len(words) > 0 && words[0] != ".text" {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}
