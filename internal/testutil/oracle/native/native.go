// Package native runs snippets of IR on the host's processor, as an oracle for single operations.
package native

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// Triple is the target that snippets are compiled for. Tests skip on any other host.
const Triple = "x86_64-unknown-linux-gnu"

// A Snippet is code that computes %r from up to four operands, %a to %d.
type Snippet struct {
	Result string
	Params []string
	Code   string
	Decls  []string     // the declarations that Code needs
	Inputs [][]fold.Int // the bits of the operands of each run
}

// An Output is what one run of a snippet gave.
type Output struct {
	Words  [8]uint64 // the result, as stored in memory
	Errno  uint32
	Raised uint32 // the exceptions, as the low bits of a [fold.Status]
}

const driver = `
#include <errno.h>
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
extern void (*const snippets[])(void *, void *);
int main(void) {
	static struct { uint64_t args[4][8], index; } in;
	while (fread(&in, sizeof in, 1, stdin)) {
		struct { uint64_t words[8]; uint32_t error, raised; } out = {0};
		errno = 0;
		feclearexcept(FE_ALL_EXCEPT);
		snippets[in.index](out.words, in.args);
		out.error = errno;
		int raised[] = {FE_INEXACT, FE_UNDERFLOW, FE_OVERFLOW, FE_DIVBYZERO, FE_INVALID};
		for (int i = 0; i < 5; i++) out.raised |= !!fetestexcept(raised[i]) << i;
		fwrite(&out, sizeof out, 1, stdout);
	}
}
`

// Require skips the test unless the host can run code for [Triple].
func Require(t testing.TB) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the oracle is x86-64 Linux")
	}
}

// Module returns IR in which @snippetN(ptr result, ptr operands) runs snippet N on operands
// that lie 64 bytes apart.
func Module(snippets []Snippet) string {
	var text strings.Builder
	fmt.Fprintf(&text, "target datalayout = \"e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128\"\ntarget triple = %q\n", Triple)
	names, declared := make([]string, len(snippets)), map[string]bool{}
	for i, s := range snippets {
		for _, decl := range s.Decls {
			if !declared[decl] {
				declared[decl] = true
				fmt.Fprintln(&text, "declare", decl)
			}
		}
		names[i] = fmt.Sprintf("ptr @snippet%d", i)
		fmt.Fprintf(&text, "define void @snippet%d(ptr %%out, ptr %%in) {\n", i)
		for j, param := range s.Params {
			fmt.Fprintf(&text, "  %%p%d = getelementptr i8, ptr %%in, i64 %d\n", j, 64*j)
			fmt.Fprintf(&text, "  %%%c = load %s, ptr %%p%d, align 8\n", 'a'+j, param, j)
		}
		fmt.Fprintf(&text, "  %s\n  store %s %%r, ptr %%out, align 8\n  ret void\n}\n", s.Code, s.Result)
	}
	fmt.Fprintf(&text, "@snippets = constant [%d x ptr] [%s]\n", len(names), strings.Join(names, ", "))
	return text.String()
}

// Run compiles the snippets with clang and returns the output of each for each of its inputs.
func Run(t testing.TB, snippets []Snippet, flags ...string) [][]Output {
	t.Helper()
	Require(t)
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	program := filepath.Join(dir, "program")
	oracle.Run(t, "clang", append(flags, "-w", "-o", program, write("driver.c", driver), write("snippets.ll", Module(snippets)), "-lm")...)

	cmd := exec.Command(program)
	cmd.Stdin = bytes.NewReader(encode(snippets))
	raw, err := cmd.Output()
	if err != nil {
		t.Fatalf("the compiled snippets: %v", err)
	}
	outputs, reader := make([][]Output, len(snippets)), bytes.NewReader(raw)
	for i, s := range snippets {
		outputs[i] = make([]Output, len(s.Inputs))
		if err := binary.Read(reader, binary.LittleEndian, outputs[i]); err != nil {
			t.Fatalf("the output of %s: %v", s.Code, err)
		}
	}
	return outputs
}

// Operands lays out one input as a snippet reads it.
func Operands(input []fold.Int) (words [32]uint64) {
	for i, arg := range input {
		arg.PutWords(words[8*i:])
	}
	return words
}

func encode(snippets []Snippet) (data []byte) {
	for i, s := range snippets {
		for _, input := range s.Inputs {
			for _, word := range Operands(input) {
				data = binary.LittleEndian.AppendUint64(data, word)
			}
			data = binary.LittleEndian.AppendUint64(data, uint64(i))
		}
	}
	return data
}
