package multifile

import (
	"fmt"
	"slices"
	"strings"
)

// This file writes the code that uses the idioms: at start-up, in main and at exit.
// Each piece mixes what it sees into a variable x, which it prints or leaves for main to print.

func (g *generator) addStartupCode(u *unit) {
	if !u.cxx {
		g.addConstructorFunction(u)
		return
	}
	pick(g, []func(*unit){g.addConstructorFunction, g.addObject, g.addObject, g.addScalar})(u)
	for _, in := range g.instances {
		if len(in.globals) > 0 && in.visibleIn(u) && g.chance(50) {
			u.define(g.expand(pick(g, in.globals), site{instance: in, unit: u, name: g.name(in.prefix + "global")}))
		}
	}
}

func (g *generator) addConstructorFunction(u *unit) {
	name, m := g.name(u.name+"_start"), moment{unit: u, priority: g.priority()}
	body, used := g.statements(u, name, g.readyAt(m))
	if g.chance(20) {
		u.define(fmt.Sprintf("static void %s_end(void) {\n  u32 x = %s;\n%s}", name, g.number(), g.exitCode(u, name, used)))
		body += fmt.Sprintf("  atexit(%s_end);\n", name)
	}
	u.define(fmt.Sprintf("static u32 %s_saw;\n%s static void %[1]s(void) {\n  u32 x = %[3]s;\n%s  %[1]s_saw = x;\n}",
		name, m.priority.onFunction(), g.number(), body))
	u.results = append(u.results, name+"_saw")
}

func (g *generator) addObject(u *unit) {
	name, m := g.name(u.name+"_object"), moment{unit: u, priority: g.priority(), initializer: true}
	body, used := g.statements(u, name, g.readyAt(m))
	members := fmt.Sprintf("u32 x = %s;\n%s_type() {\n%s}\n", g.number(), name, body)
	if g.chance(50) {
		members += fmt.Sprintf("~%s_type() {\n%s}\n", name, g.exitCode(u, name, used))
	}
	u.define(fmt.Sprintf("%sstruct %s_type {\n%s} %[2]s %[4]s;", g.linkage(), name, members, m.priority.onVariable()))
	u.results = append(u.results, name+".x")
}

func (g *generator) addScalar(u *unit) {
	name, value := g.name(u.name+"_value"), g.number()
	if ready := g.readyAt(moment{unit: u, priority: defaultPriority, initializer: true}); len(ready) > 0 {
		value = g.anyUse(pick(g, ready), u, value)
	}
	u.define(fmt.Sprintf("%su32 %s = %s;", g.linkage(), name, value))
	u.results = append(u.results, name)
}

func (g *generator) linkage() string { return pick(g, []string{"static ", ""}) }

func (g *generator) readyAt(m moment) []*instance {
	return filter(g.instances, func(in *instance) bool { return in.readyAt(m) })
}

// statements returns code that uses some of the candidates, and those that it is sure to use.
func (g *generator) statements(u *unit, label string, candidates []*instance) (code string, used []*instance) {
	if len(candidates) == 0 {
		return "", nil
	}
	for range 1 + g.IntN(3) {
		in := pick(g, candidates)
		value := g.anyUse(in, u, pick(g, []string{"x", g.number()}))
		if g.chance(10) {
			code += fmt.Sprintf("  if (x & 1) x += %s;\n", value)
			continue
		}
		used = append(used, in)
		code += fmt.Sprintf(pick(g, []string{
			"  x = x * 31 + %s;\n", "  x = x * 31 + %s;\n", "  (void)%s;\n",
			"  for (u32 turn = 0; turn < 3; turn++) x ^= %s + turn;\n",
		}), value)
	}
	if g.chance(35) {
		code += say(label, "x")
	}
	return code, used
}

// exitCode returns the body of a destructor or exit handler, whose start-up code used some instances.
func (g *generator) exitCode(u *unit, label string, used []*instance) string {
	alive := filter(g.instances, func(in *instance) bool {
		// The executable's objects are all destroyed before a library's, even those that the
		// library's constructors made it construct.
		return in.lifetime == forever || in.lifetime == outlivesUsers && !u.library && slices.Contains(used, in)
	})
	code, _ := g.statements(u, label+" at exit", alive)
	return code + say(label+" ends", "x")
}

func (g *generator) addDestructorFunction(u *unit) {
	undestroyed := filter(g.instances, func(in *instance) bool { return in.lifetime == forever })
	u.define(fmt.Sprintf("__attribute__((destructor)) static void finish(void) {\n%s}", g.sayStates(u, "last", undestroyed)))
}

// addMain prints every state, lets each file print its results and change things, and prints again.
func (g *generator) addMain(home *unit) {
	body := g.sayStates(home, "first", g.instances)
	for _, u := range g.units {
		name := u.name + "_run"
		code, _ := g.statements(u, name, g.instances)
		for _, result := range append(u.results, "x") {
			code += say(result, result)
		}
		g.declareForC(fmt.Sprintf("void %s(u32);", name))
		u.define(fmt.Sprintf("void %s(u32 x) {\n%s}", name, code))
		body += fmt.Sprintf("  %s(%s);\n", name, g.number())
	}
	home.define(fmt.Sprintf("int main(void) {\n%s%s}", body, g.sayStates(home, "then", g.instances)))
}

func (g *generator) sayStates(u *unit, when string, instances []*instance) string {
	var code strings.Builder
	for _, in := range instances {
		code.WriteString(say(in.prefix+when, g.state(in, u)))
	}
	return code.String()
}

func say(label, value string) string { return fmt.Sprintf("  SAY(%q, %s);\n", label, value) }
