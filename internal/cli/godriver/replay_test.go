package godriver_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A linking builds one program of a module, after an edit if it names a file.
type linking struct{ program, file, old, new string }

// histories are modules, each with some links of which the earlier could mislead the later.
var histories = []struct {
	name, files string
	links       []linking
}{
	{"a literal after one that is left out", `
-- main.go --
package main

var unused, _, _ = func() int { return 0 }, func() {}, func() {}
var f = func() int { return 1 }
var x = f()

func main() { println(x) }
`, []linking{{program: "."}, {".", "main.go", "return 1", "return 2"}}},

	{"a copy that the compiler has laid out, after an initializer that is replayed", `
-- lib/lib.go --
package lib

import _ "unsafe"

var Original = &struct{ n int }{1}

func original() *struct{ n int } { return Original }

var Index = map[int]any{0: Original}

//go:linkname Copy
var Copy = original()
-- main.go --
package main

import "example.com/m/lib"

var n = make([]int, 1)

func main() { println(lib.Copy == lib.Original, lib.Index[0] == any(lib.Copy), len(n)) }
`, []linking{
		{program: "."},
		{".", "main.go", "[]int, 1", "[]int, 2"},
		{".", "lib/lib.go", "var Index = map[int]any{0: Original}\n\n//go:linkname Copy\nvar Copy = original()",
			"//go:linkname Copy\nvar Copy = original()\n\nvar Index = map[int]any{0: Original}"},
	}},

	{"a first use in a package of which nothing is evaluated", `
-- first/first.go --
package first

import (
	"sync"

	"example.com/m/second"
)

var Fill = sync.OnceFunc(second.Build)
-- second/second.go --
package second

import "sync"

var Table [64]int

var Fill = sync.OnceFunc(Build)

func Build() {
	for i := range 10_000 {
		Table[i%64] += i
	}
}
-- main.go --
package main

import (
	"example.com/m/first"
	"example.com/m/second"
)

var n = make([]int, 1)

func main() {
	first.Fill()
	second.Fill()
	println(second.Table[1], len(n))
}
`, []linking{{program: "."}, {".", "main.go", "[]int, 1", "[]int, 2"}}},

	{"an instance that another program's method mentions", `
-- lib/lib.go --
package lib

func Same[T any](x T) T { return x }

type T struct{}

func (T) Get() func(int) int { return Same[int] }
-- first/first.go --
package first

import "example.com/m/lib"

var N = lib.T{}.Get()(1)
-- second/second.go --
package second

import "example.com/m/lib"

var (
	V lib.T
	F func(int) int
)

func init() { F = lib.Same[int] }
-- both/main.go --
package main

import (
	"example.com/m/first"
	"example.com/m/second"
)

func main() { println(first.N, second.F(2), &second.V != nil) }
-- one/main.go --
package main

import "example.com/m/second"

func main() { println(second.F(2), &second.V != nil) }
`, []linking{{program: "./both"}, {program: "./one"}}},

	{"an instance that was mentioned under other constraints", `
-- lib/lib.go --
package lib

func Same[T any](x T) T { return x }
-- first/first.go --
package first

import "example.com/m/lib"

var N = G[int]{}.Get(1)

type G[T any] struct{}

func (G[T]) Get(x T) T { return lib.Same(x) }
-- second/second.go --
package second

import "example.com/m/lib"

var F func(int) int

func init() { F = lib.Same[int] }
-- main.go --
package main

import (
	"example.com/m/first"
	"example.com/m/second"
)

func main() { println(first.N, second.F(2)) }
`, []linking{{program: "."}, {
		".", "first/first.go",
		"G[int]{}.Get(1)\n\ntype G[T any] struct{}\n\nfunc (G[T]) Get(x T) T { return lib.Same(x) }",
		"G[[]int]{}.Get(lib.Same([]int{3}))\n\ntype G[T ~[]int] struct{}\n\nfunc (G[T]) Get(x T) int { return x[0] }",
	}}},

	{"a registry that other packages fill and empty", `
-- registry/registry.go --
package registry

type Key struct{ N int }

var (
	Keys     = []*Key{{1}, {2}}
	Pointers = map[*Key]int{Keys[0]: 1, Keys[1]: 2}
	Values   = map[any]int{1: 10, Key{1}: 20}
	Large    [3000]*Key
	Hook     = func() int { return 0 }
	Count    int
)

func Print() { println(len(Pointers), Pointers[Keys[0]], len(Values), Large[5] == nil, Count, Hook()) }
-- first/first.go --
package first

import "example.com/m/registry"

var calls = 5

func init() {
	type local struct{ n int }
	delete(registry.Pointers, registry.Keys[0])
	delete(registry.Values, 1)
	registry.Values[local{1}], registry.Values[local{2}] = 30, 40
	registry.Large[2900] = &registry.Key{11}
	registry.Hook = func() int { calls++; return calls }
}
-- second/second.go --
package second

import "example.com/m/registry"

func init() {
	registry.Pointers[registry.Keys[0]] += 100
	registry.Large[5], registry.Count = registry.Large[2900], registry.Hook()
}
-- both/main.go --
package main

import (
	_ "example.com/m/first"
	"example.com/m/registry"
	_ "example.com/m/second"
)

func main() { registry.Print() }
-- one/main.go --
package main

import (
	"example.com/m/registry"
	_ "example.com/m/second"
)

func main() { registry.Print() }
`, []linking{
		{program: "./one"},
		{program: "./both"},
		{"./both", "both/main.go", "func main", "type added int\n\nfunc main"},
		{"./both", "first/first.go", "calls++", "calls += 2"},
	}},

	{"a large variable that another package has paid for", `
-- lib/lib.go --
package lib

var Large = struct {
	Name  *[1]int
	Bytes [300 << 10]byte
}{Name: &[1]int{7}}
-- first/first.go --
package first

import "example.com/m/lib"

var Name *[1]int

func init() {
	for range 100_000 {
		Name = lib.Large.Name
	}
}
-- second/second.go --
package second

import "example.com/m/lib"

func init() { lib.Large.Bytes[0] = 1 }

func Get() byte { return lib.Large.Bytes[0] }
-- both/main.go --
package main

import (
	"example.com/m/first"
	"example.com/m/second"
)

func main() { println(first.Name[0], second.Get()) }
-- one/main.go --
package main

import "example.com/m/second"

func main() { println(second.Get()) }
`, []linking{{program: "./both"}, {program: "./one"}}},

	{"a summary that depends on what another package does with its argument", `
-- look/look.go --
package look

import "fmt"

//go:noinline
func At(s []int) int { _ = fmt.Sprint(s); return s[0] }
-- between/between.go --
package between

import "example.com/m/look"

//go:noinline
func At(s []int) int { return look.At(s) }
-- lib/lib.go --
package lib

import (
	"sync"

	"example.com/m/between"
)

var limit = []int{1000}

var Sum = sync.OnceValue(func() (sum int) {
	for i := range limit[0] {
		sum += i
	}
	return sum
})

//go:noinline
func Limit() int { return between.At(limit) }
-- main.go --
package main

import "example.com/m/lib"

func main() { println(lib.Limit(), lib.Sum()) }
`, []linking{{program: "."}, {".", "look/look.go", "return s[0]", "s[0]++; return s[0]"}}},
}

// TestHistories wants of each link what a plain build prints, and the bytes that an empty store gives.
func TestHistories(t *testing.T) {
	t.Parallel()
	for _, history := range histories {
		t.Run(history.name, func(t *testing.T) {
			dir := unpack(t, []byte("-- go.mod --\nmodule example.com/m\n\ngo 1.26"+history.files))
			build := func(program string, store int) []byte {
				name := filepath.Join(t.TempDir(), "folded.exe")
				_, notes := run(t, nil, "globalopt", "go", "build", newBudget(dir, store), "-C", dir, "-ldflags=-buildid=", "-o", name, program)
				_, want := run(t, nil, "go", "run", "-C", dir, program)
				if _, got := run(t, []string{"GOGC=1"}, name); got != want || notes != "" {
					t.Fatalf("%s prints %q, want %q; the build says: %s", program, got, want, notes)
				}
				return readFile(t, name)
			}
			for i, link := range history.links {
				if name := filepath.Join(dir, link.file); link.file != "" {
					text := strings.Replace(string(readFile(t, name)), link.old, link.new, 1)
					if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
						t.Fatal(err)
					}
				}
				if got := build(link.program, 0); i > 0 && !bytes.Equal(got, build(link.program, i)) {
					t.Errorf("link %d, of %s, depends on those before it", i+1, link.program)
				}
			}
		})
	}
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
