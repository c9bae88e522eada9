// Registrations that are kept, and what becomes of their arguments.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	re "regexp"
	"runtime"
	"strings"
	"weak"
)

type rule struct {
	words []string
	load  *[64]byte
}

type list[T any] []T

var (
	log    []any
	byName = map[string]*re.Regexp{}
	rules  []*rule
	calls  int
	last   weak.Pointer[[64]byte]
)

func parse(text string) *rule { return &rule{words: strings.Fields(strings.Repeat(text, 5))} }

func counted(text string) *rule { calls++; return parse(text) }

func register(values ...any) int {
	_, file, line, _ := runtime.Caller(1)
	log = append(log, fmt.Sprintln(filepath.Base(file), line, len(os.Args), values))
	return len(log)
}

func pair(a, b *rule) (int, error) { return register(a.words[0], b.words[0]), nil }

// visit lets go of its argument, which must then let go of what it holds.
func visit(r *rule) {
	r.load = new([64]byte)
	last = weak.Make(r.load)
}

func capacity(b []byte) { register(cap(b)) }

func one(b byte) []byte { return append([]byte(nil), b) }

func spin() (n int) {
	for i := range 100 {
		n += i
	}
	return n
}

var first = register(1, parse("a b "), re.MustCompile(`x+y`)) // kept: external-call

var second, _ = pair( // kept: external-call
	parse("c "),
	parse("d "),
)

var late = register(strings.Repeat("z", first)) // kept: shared-state

func init() { register(list[*rule]{parse("e ")}[0].words, calls) } // kept: external-call

func init() { // kept: external-call
	register(len(byName), len(rules))
	byName["f"] = re.MustCompile(`f+\d`)
	rules = append(rules, parse("g "), nil)
	visit(parse("h "))
	helper()
}

func helper() {
	register([]string{"i"}, spin())
	register(calls, counted("j "))
	capacity(append([]byte(nil), byte(spin())))
	capacity([]byte(strings.Repeat("k", spin()%4)))
	capacity(one(byte(spin())))
}

func main() {
	runtime.GC()
	fmt.Println(first, second, late, calls, byName["f"].MatchString("ff1"), rules[0].words, last.Value() == nil)
	for _, line := range log {
		fmt.Print(re.MustCompile(`0x\w+`).ReplaceAllString(line.(string), "address"))
	}
}
