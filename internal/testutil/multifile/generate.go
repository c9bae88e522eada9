package multifile

import (
	_ "embed" // for the prelude
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

//go:embed prelude.h
var prelude string

var idioms = slices.Concat(variableIdioms, tableIdioms, registryIdioms, objectIdioms, libcIdioms)

// A generator writes one program.
type generator struct {
	*rand.Rand
	header     strings.Builder
	units      []*unit
	instances  []*instance
	priorities []priority // those that start-up code may ask for
	names      int
}

// A unit is a file that is being written.
type unit struct {
	name                   string
	cxx, library, unfolded bool
	flags                  []string
	source                 strings.Builder
	results                []string // what its start-up code leaves for main to print
}

// Generate returns the program of a seed.
func Generate(seed uint64) *Program { return generate(seed, idioms, false) }

// GenerateFirstUses returns a program whose idioms are all computed on first use, at times by several threads.
func GenerateFirstUses(seed uint64) *Program {
	return generate(seed, firstUseIdioms, true)
}

func generate(seed uint64, idioms []idiom, hasThreads bool) *Program {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), priorities: []priority{101, 102, 200, 300, 1000}}
	g.header.WriteString(prelude)
	g.chooseUnits()
	if hasThreads { // for which the replacements are not safe
		g.header.WriteString(threadsPrelude)
	} else {
		g.addReplacement()
	}
	// Few idioms, so that the files meet in each, and one that stops folding does not hide the rest.
	for range 1 + g.IntN(4) {
		g.addIdiom(&idioms[g.IntN(len(idioms))])
	}
	for _, u := range g.units {
		for range 1 + g.IntN(3) {
			g.addStartupCode(u)
		}
	}
	g.addDestructorFunction(pick(g, g.units))
	g.addMain(pick(g, filter(g.units, inExecutable)))
	return g.program()
}

func (g *generator) chooseUnits() {
	for _, name := range []string{"a", "b", "c"} {
		u := &unit{name: name, cxx: true}
		u.define(fmt.Sprintf("#include %q", HeaderName))
		g.units = append(g.units, u)
	}
	if g.chance(35) {
		pick(g, g.units).cxx = false
	}
	unfoldedPercent := 15
	if g.chance(30) {
		u := pick(g, g.units)
		u.library, u.flags = true, []string{"-fPIC"}
		unfoldedPercent = 50 // the two sides must agree on an inline variable, though only one folds it
	}
	if g.chance(unfoldedPercent) {
		pick(g, g.units).unfolded = true
	}
}

func inExecutable(u *unit) bool { return !u.library }

// addIdiom gives the idiom to some file that can define it.
func (g *generator) addIdiom(what *idiom) {
	owner := pick(g, filter(g.units, func(u *unit) bool { return u.cxx || !what.cxx }))
	g.addInstance(what, owner, what.exports != "" && g.chance(40))
}

func (g *generator) addInstance(what *idiom, owner *unit, private bool) *instance {
	in := &instance{
		idiom: what, prefix: g.name(what.name) + "_", owner: owner, private: private,
		priority: g.priority(), earlier: g.instances,
	}
	declare := g.declareForC
	if in.cxx {
		declare = g.declareForCXX
	}
	declare(g.expand(in.header, site{instance: in}))
	if !private {
		declare(g.expand(in.exports, site{instance: in}))
	}
	owner.define(g.expand(in.source, site{instance: in, unit: owner}))
	g.instances = append(g.instances, in)
	return in
}

func (g *generator) program() *Program {
	p := &Program{Header: g.header.String(), Optimized: g.chance(50)}
	for _, i := range g.Perm(len(g.units)) {
		u := g.units[i]
		file := File{Name: u.name + ".c", Source: u.source.String(), Flags: u.flags, Library: u.library, Unfolded: u.unfolded}
		if u.cxx {
			file.Name = u.name + ".cpp"
		}
		p.Files = append(p.Files, file)
	}
	for _, in := range g.instances {
		p.Idioms = append(p.Idioms, in.name)
	}
	return p
}

func (u *unit) define(text string) {
	if text != "" {
		u.source.WriteString(strings.TrimSpace(text) + "\n")
	}
}

func (g *generator) declareForC(text string)   { g.declare("BEGIN_C", text, "END_C") }
func (g *generator) declareForCXX(text string) { g.declare("#ifdef __cplusplus", text, "#endif") }

func (g *generator) declare(before, text, after string) {
	if text != "" {
		fmt.Fprintf(&g.header, "\n%s\n%s\n%s\n", before, strings.TrimSpace(text), after)
	}
}

// name returns an identifier that the program does not have yet.
func (g *generator) name(stem string) string {
	g.names++
	return fmt.Sprint(stem, g.names)
}

func (g *generator) priority() priority {
	if g.chance(65) {
		return defaultPriority
	}
	return pick(g, g.priorities)
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}
