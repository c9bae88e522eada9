package godriver_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const editedProgram = `
-- go.mod --
module example.com/m

go 1.26
-- main.go --
package main

import "example.com/m/list"

const greeting, size = "hello", 3

type square struct{ side int }

func (s *square) Area() int { return s.side * s.side }

func times(n int) func(int) int { return func(x int) int { return n * x } }

var (
	head              = list.Build(size)
	shape  list.Shape = list.Check(&square{size})
	triple            = times(size)
	early             = observe()
	level             = 1
)

func observe() int {
	print("")
	return 7
}

func init() { level += 4 }

func main() {
	println(greeting, list.Sum(head), shape.Area(), triple(2), list.Twice(4), list.Squares(), early, level)
}
-- list/list.go --
package list

import "sync"

var (
	once    sync.Once
	squares int
)

func Squares() int {
	once.Do(func() {
		for i := range 1000 {
			squares += i * i
		}
	})
	return squares
}

type Node struct {
	Value int
	Next  *Node
}

type Shape interface{ Area() int }

//go:noinline
func Check(s Shape) Shape { return s }

//go:noinline
func Build(n int) (head *Node) {
	for i := range n {
		head = &Node{i + 1, head}
	}
	return head
}

func Sum(n *Node) (total int) {
	for ; n != nil; n = n.Next {
		total += n.Value
	}
	return total
}

func Twice(n int) int { return 2 * n }
`

// newBudget returns one of 256 flags for a test's folder. The budget is part of every key, and these have never been used before.
func newBudget(dir string, n int) string {
	return fmt.Sprint("--max-steps=", uint64(crc32.ChecksumIEEE([]byte(dir)))<<8+uint64(n))
}

// TestEditsThatUseMoreOfTheLibrary wants none of its initializers evaluated again.
func TestEditsThatUseMoreOfTheLibrary(t *testing.T) {
	t.Parallel()
	dir := unpack(t, []byte("-- go.mod --\nmodule example.com/m\n\ngo 1.26\n"))
	for _, edit := range []struct{ line, want string }{
		{"", `plan reused: false, initializers evaluated: \d\d`},
		{"fmt.Println(7)", "plan reused: true"},
		{"time.NewTimer(1).Stop()", `plan reused: false, initializers evaluated: \d, .* summarized: \d\d\d`},
	} {
		text := "package main\n\nimport (\n\"fmt\"\n\"time\"\n)\n\nfunc main() {\nfmt.Println(1, time.Second)\n" + edit.line + "\n}\n"
		if err := os.WriteFile(filepath.Join(dir, "main.go"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		_, notes := run(t, nil, "globalopt", "go", "build", newBudget(dir, 0), "-C", dir, "-ldflags=-v", "-o", filepath.Join(t.TempDir(), "folded.exe"))
		if !regexp.MustCompile(edit.want).MatchString(notes) {
			t.Errorf("with %q the build says %s, want %s", edit.line, notes, edit.want)
		}
	}
}

// TestEdits makes one edit after another. After each the program must print what a plain build
// does, and have the bytes that a new plan gives.
func TestEdits(t *testing.T) {
	t.Parallel()
	dir := unpack(t, []byte(editedProgram))
	build := func(n int) (program []byte, reused bool) {
		name := filepath.Join(t.TempDir(), "folded.exe")
		_, notes := run(t, nil, "globalopt", "go", "build", newBudget(dir, n), "-C", dir, "-ldflags=-v -buildid=", "-o", name)
		_, want := run(t, nil, "go", "run", "-C", dir, ".")
		if _, got := run(t, []string{"GOGC=1"}, name); got != want || !strings.Contains(notes, "plan reused") {
			t.Fatalf("the program prints %q, want %q; the build says: %s", got, want, notes)
		}
		program, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return program, strings.Contains(notes, "plan reused: true")
	}
	build(0)
	for i, edit := range []struct {
		file, old, new string
		reused         bool
	}{
		{"main.go", "const greeting, size = \"hello\"", "func first() {}\n\nconst greeting, size = \"goodbye\"", true},
		{"list/list.go", "func Twice(n int) int { return 2 * n }", "func Twice(n int) int {\n\treturn n + n + 1\n}", true},
		{"main.go", "return 7", "return 8", false},
		{"list/list.go", "i * i", "i * i * i", false},
		{"list/list.go", "i + 1", "i + 2", false},
		{"main.go", "\tprintln(greeting", "\thead = head.Next\n\thead.Next = new(list.Node)\n\tprintln(greeting", false},
		{"main.go", "\thead = head.Next\n\thead.Next = new(list.Node)\n", "\tprintln(list.Twice(1))\n", true},
	} {
		name := filepath.Join(dir, edit.file)
		text, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(name, bytes.Replace(text, []byte(edit.old), []byte(edit.new), 1), 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		got, reused := build(0)
		if reused != edit.reused {
			t.Errorf("after %q the plan is reused: %t, want %t", edit.new, reused, edit.reused)
		}
		if !reused {
			continue
		}
		if want, reused := build(i + 1); reused || !bytes.Equal(got, want) {
			t.Errorf("after %q a new plan gives another executable", edit.new)
		}
	}
}
