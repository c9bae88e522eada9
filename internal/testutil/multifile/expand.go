package multifile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	choice      = regexp.MustCompile(`\$\{(?:[^{}]|\{[^{}]*\})*\}`)
	placeholder = regexp.MustCompile(`[@#]|\$[A-Z]`)
)

// A site is the place for which a template is expanded.
type site struct {
	*instance
	unit     *unit // nil for the header
	argument string
	name     string
}

// expand fills in a template, in which these stand for something:
//
//	${a|b}  one of the alternatives       @   the instance's prefix
//	#       a small number                $N  a name that is unique to this use
//	$X      the argument of a use         $D  a use of an earlier instance, or a number
//	$S      static, if it is private      $I  the instance's init_priority attribute
//	$C      any constructor attribute     $P  any init_priority attribute
func (g *generator) expand(template string, at site) string {
	chosen := choice.ReplaceAllStringFunc(template, func(match string) string {
		return pick(g, strings.Split(match[len("${"):len(match)-len("}")], "|"))
	})
	return placeholder.ReplaceAllStringFunc(chosen, func(match string) string {
		switch match {
		case "@":
			return at.prefix
		case "#":
			return g.number()
		case "$N":
			return at.name
		case "$X":
			return at.argument
		case "$D":
			return g.dependency(at)
		case "$S":
			if at.private {
				return "static"
			}
			return ""
		case "$I":
			return at.priority.onVariable()
		case "$C":
			return g.priority().onFunction()
		case "$P":
			return g.priority().onVariable()
		}
		panic("unknown placeholder " + match)
	})
}

func (g *generator) number() string { return strconv.Itoa(1+g.IntN(99)) + "u" }

// dependency makes one idiom build on another. Only earlier ones qualify, so nothing recurses.
func (g *generator) dependency(at site) string {
	candidates := filter(at.earlier, (*instance).alwaysUsable)
	if len(candidates) == 0 || g.chance(40) {
		return g.number()
	}
	return g.anyUse(pick(g, candidates), at.unit, g.number())
}

// anyUse returns an expression for u that uses the instance in some way.
func (g *generator) anyUse(in *instance, u *unit, argument string) string {
	if g.chance(20) {
		return g.state(in, u)
	}
	return g.express(pick(g, in.uses), in, u, argument)
}

// state returns an expression for u that sums up the instance.
func (g *generator) state(in *instance, u *unit) string {
	return g.express(use{expression: in.state}, in, u, "0")
}

// express writes a use for u, or for the header if u is nil. Where the instance cannot be named,
// and now and then where it can, the use goes into a function of some file, and this calls it.
func (g *generator) express(what use, in *instance, u *unit, argument string) string {
	if u != nil && in.visibleIn(u) && g.chance(85) {
		return g.inPlace(what, in, u, argument)
	}
	host, function := pick(g, filter(g.units, in.visibleIn)), g.name(in.prefix+"use")
	body := g.inPlace(what, in, host, "x")
	g.declareForC(fmt.Sprintf("u32 %s(u32);", function))
	host.define(fmt.Sprintf("u32 %s(u32 x) { return %s; }", function, body))
	return fmt.Sprintf("%s(%s)", function, argument)
}

func (g *generator) inPlace(what use, in *instance, u *unit, argument string) string {
	at := site{instance: in, unit: u, argument: argument, name: g.name(in.prefix + "own")}
	u.define(g.expand(what.needs, at))
	return "(" + g.expand(what.expression, at) + ")"
}

func (p priority) onFunction() string {
	if p == defaultPriority {
		return "__attribute__((constructor))"
	}
	return fmt.Sprintf("__attribute__((constructor(%d)))", p)
}

func (p priority) onVariable() string {
	if p == defaultPriority {
		return ""
	}
	return fmt.Sprintf("__attribute__((init_priority(%d)))", p)
}
