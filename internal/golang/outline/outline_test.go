package outline_test

import (
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/outline"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
)

const program = `package main

const size, title = 3, "a"

type node struct {
	value      int
	next, prev *node
}

func (n *node) get() int { return n.value }

type command struct{ run func() }

var (
	head    = build()
	root    = &command{run: func() { say("run") }}
	seed    = 5
	count   = 0
	version = "1.0"
	names   = [...]string{"x"}
	total   = cap(names)
)

func build() *node { return &node{value: size + seed + total + len(""), next: new(node)} }

func external()

func init() { external(); start() }

func start() { say("start") }

func say(...any) {}

func tick() {}

func spare() int { return 1 }

func walk(n *node, list []int) {
	n.next = nil
	_ = list[1:2]
}

func main() {
	tick()
	say(title, version, head.get())
	walk(head, nil)
	root.run()
	count++
}
`

func unit(text string) *source.Unit {
	return &source.Unit{ID: "main", Path: "main", Files: []source.File{{Name: "main.go", Text: []byte(text)}}}
}

func TestAllow(t *testing.T) {
	target := source.NewTarget("go1.26", "amd64", "v1")
	whole, err := source.Load([]*source.Unit{unit(program)}, target)
	if err != nil {
		t.Fatal(err)
	}
	plan, err := schedule.Make(t.Context(), whole, whole.Packages, schedule.Link{Symbols: image.AssumedSymbols(), Store: replay.NoStore}, schedule.Options{})
	if err != nil {
		t.Fatal(err)
	}
	uses := outline.UsesOf(whole, plan.Code)
	load := func(text string) *source.Package {
		exports, err := source.NewExports(nil)
		if err != nil {
			t.Fatal(err)
		}
		pkg, err := source.LoadAlone(unit(text), target, exports)
		if err != nil {
			t.Fatal(err)
		}
		return pkg
	}
	for _, tt := range []struct {
		old, new string
		holds    bool
	}{
		{"package main\n", "// A comment.\npackage main\n\n", true},
		{`3, "a"`, `3, "b"`, true},
		{`"1.0"`, `"1.1"`, true},
		{"count++", "for range 3 { if count > 1 { count += 2 } }", true},
		{"count++", `say(1, "more", 2.5)`, true},
		{"count++", `if count > 1 { panic("no") }`, true},
		{`say("run")`, `say("walk"); tick()`, true},
		{"return 1", "head = nil; return 2", true}, // nothing calls it
		{"func tick", "var _ = 1\n\nfunc added() {}\n\nfunc tick", true},

		// Evaluation sees these.
		{`3, "a"`, `4, "a"`, false},
		{"seed    = 5", "seed    = 6", false},
		{`{"x"}`, `{"x", "y"}`, false},
		{"size + seed", "size - seed", false},
		{"value      int", "value, more int", false},
		{"func tick", "func len(string) int { return 1 }\n\nfunc tick", false},
		{"func tick", "func (node) String() string { return \"\" }\n\nfunc tick", false},
		{"func tick", "func init() {}\n\nfunc tick", false},
		{"func build", "//go:noinline\nfunc build", false},
		{`say("start")`, `say("start"); tick()`, false},
		{"return 1", "_ = tick; return 1", false},
		{"return 1", "type local int; return 1", false},

		// These change what can run, or where a pointer can go.
		{"count++", "spare()", false},
		{"\ttick()\n", "", false},
		{"count++", "go tick()", false},
		{"count++", "head = nil", false},
		{"count++", "seed++", false},
		{"count++", "say(head)", false},
		{"count++", "say(command{})", false},
		{"n.next = nil", "n.prev = nil", false},
		{"n.next = nil", "n.next = n", false},
		{"n.next = nil", "n.next = nil; n.value = 1", false},
		{"list[1:2]", "list[1:]", false},
		{`say("run")`, `say("run"); head.next = nil`, false},
	} {
		if !strings.Contains(program, tt.old) {
			t.Fatalf("the program has no %q", tt.old)
		}
		if got := uses.Allow(load(program), load(strings.Replace(program, tt.old, tt.new, 1))); got != tt.holds {
			t.Errorf("with %q for %q the plan holds: %t, want %t", tt.new, tt.old, got, tt.holds)
		}
	}
}
