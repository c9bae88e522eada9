package pass_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generator writes a C++ program without undefined behaviour whose constructors mix code that
// folds with code that cannot. Each program uses a random subset of the features, so that no one
// of them, such as a call to unknown code, hides the others.
//
// The grammar's rules are templates. In one, # is a number, @ the program's prefix for visible names,
// ~ a name that is unique to this use, and $ and a letter is:
//
//	E an expression          L something to assign to    B a block
//	A a global array         S a global scalar           H a heap slot, null or 8 words
//	P a pointer to 8 words   G one that is never freed   Q a variable that holds a G
//	F an earlier function    C an earlier callback       X a simple expression
type generator struct {
	*rand.Rand
	prefix                  string
	statements, expressions []string
	functions, names, depth int
}

// A feature is a set of rules that programs have or lack together.
type feature struct {
	percent                 int
	statements, expressions []string
}

var features = []feature{
	{100, []string{
		"$L = $E;", "$L = $E;", "$L += $E;", "$L ^= $E;", "x = $E;", "y += $E;", "$S = $E;", "$S = $E;",
		"for (u32 ~ = 0; ~ < 8; ~++) $A[~] = ~ * $X + #;",
		"if ($E & 1) $B", "if ($E % 3) $B else $B", "for (u32 ~ = 0; ~ < 3; ~++) { y += ~; $B }",
	}, []string{"$X", "$X", "($E + $E)", "($E * # ^ $E)", "($E >> 3)", "$P[$E & 7]", "($E & 2 ? $E : $E)", "hash($P)", "$F($E, $P)"}},
	{80, nil, []string{"(u32)rand()", "ext_value", "ext_pure($X)", "device", `(u32)!getenv("GLOBALOPT_UNSET")`}},
	{60, []string{`printf("%u\n", $E);`, `printf("%u %s\n", $X, text);`, "device = $E;"}, nil},
	{50, []string{
		"for (u32 ~ = $E & 3; ~; ~--) $B", "switch ($E & 3) { case 0: $B case 1: $B break; case 2: y++; }",
		"for (u32 ~ = 0; ~ < 4; ~++) { if ($E & 1) continue; $B if ($E % 3 == 0) break; }",
		"{ u32 ~ = 3; if ($E & 1) goto in~; do { $B in~: y = y * 5 + ~; $B } while (--~); }",
		"if ($E % 5 == 0) return x;",
		"{ u32 ~ = 0, v~; again~: v~ = y * 7 + ~; do { x += v~; if (++~ > 3) goto out~; } while ($E & 1); goto again~; out~:; }",
	}, nil},
	{30, []string{"for (u32 ~ = 0; ~ < 150; ~++) { y = y * 3 + ~; $A[~ & 7] += $E; }"}, nil},
	{50, []string{"$Q = $G;", "$Q = $E & 1 ? $G : $G;", "p = $E & 1 ? $G : p;", "{ u32 *~ = $P + ($E & 3); $B ~[1] += y; }"}, []string{"(u32)($Q == $G)"}},
	{25, []string{"hidden = (usize)$G ^ 0x5a5a;", "((u32 *)(hidden ^ 0x5a5a))[$E & 7] += $X;", "{ u32 *~ = $G; for (usize i = 0; i < sizeof ~; i++) ((char *)&q0)[i] = ((char *)&~)[i]; }"}, nil},
	{40, []string{"{ u32 ~[8] = {$X, $X, #}; y += $F($E, ~); $B x += hash(~); }", "{ u32 ~[8] = {#}; ~[$E & 7] = y; ~[2]++; x += ~[$E & 7]; }"}, nil},
	{45, []string{
		"{ u32 *~ = fresh(); ~[$E & 7] = $X; free($H0); $H0 = ~; }", "if ($H0) $H0 = (u32 *)realloc($H0, 32 + 4 * ($X & 15));",
		"free($H0), $H0 = 0;", "{ u32 ~ = $E; if ($H0) $H0[~ & 7] += ~; }", "$Q = fresh();",
		"{ u32 *~ = new u32[8]{$X}; y += $F($E, ~) + hash(~); delete[] ~; }",
		"{ u32 ~ = $E; list = new Node{~, $G, list}; }", "if (Node *~ = list) list = ~->next, y += ~->words[1]++, delete ~;",
	}, []string{"hash($H)", "(list ? list->value : 0)"}},
	{30, []string{
		"memmove($P, $P, 4 * ($X & 7));", "memset($A + 2, $X, 12);", "qsort($P, 8, 4, ascending);",
		`snprintf(text, 32, "%u", $E);`, "text[$X & 3] = '0' + ($X & 7);", `y += format(text, "%x-%u", $X, $X);`,
	}, []string{"(u32)strlen(text)", "(u32)strtoul(text, 0, 10)", "(u32)!memcmp($P, $P, 32)"}},
	{15, []string{"errno = $X & 7;", `y += strtoul("99999999999999999999999", 0, 10);`}, []string{"(u32)errno"}},
	{30, []string{"callback = $C;", "shape = $E & 1 ? &plain : &square;"}, []string{"indirect($E)", "shape->area($E)"}},
	{30, []string{"{ Big ~ = makeBig($E, $P); y += byValue(~, $E); x += ~.words[2]; }", "pair = swapped({$E, pair.low});"}, []string{"sum(2, $X, $P, $X, $P)", "pair.high"}},
	{35, []string{
		"try { $B failIf($E); $B } catch (Failure &~) { y += ~.code; $B }", "{ Scope ~{&$S, $X}; $B }",
		"try { Scope ~{&$S, #}; if ($E & 1) throw $E; $B } catch (u32 ~) { x ^= ~; }", "try { $B throw $E; } catch (u32 ~) { $L += ~; }",
		"try { try { failIf($E); } catch (...) { $B throw; } } catch (Failure) { y++; }",
	}, nil},
	{20, []string{"{ static u32 ~ = $F(#, $G); y += ~++; }", `atexit([] { printf("exit %u\n", hash($A) + $S); });`}, nil},
	{8, []string{`if ($E % 7 == 0) exit(3);`}, nil},
	{12, []string{"fesetround($X & 1 ? 0x800 : 0);", "ratio = (ratio + $X) / 3;"}, nil},
	{15, []string{"ext_pointer[$X & 7] += $X;", "ext_address()[$X & 7] ^= #;", "$Q = ext_pointer;"}, []string{"hash(ext_pointer)"}},
	{40, []string{
		"ext_keep($G);", "ext_keep_indirect(&$Q);", "ext_register($C);", "ext_free($H0), $H0 = 0;",
		"{ u32 ~[8] = {$X}; ext_lend(~); ~[1] = y; x += ext_call(#); ext_lend(0); y += hash(~); }",
		"try { Scope ~{&$S, #}; ext_throw($E); $B } catch (u32 ~) { y ^= ~; }",
	}, []string{"ext_call($X)"}},
}

const declarations = `#include "prelude.h"
extern "C" { u32 @shared[8] = {#}; }
static u32 a0[8], a1[8] = {#, #}, a2[8], a3[8], a4[8], a5[8], s0, s1 = #, s2, s3, s4, s5, s6, s7;
static u32 *q0 = a0, *q1 = a1, *h0, *h1, (*callback)(u32), calls;
static usize hidden;
static volatile u32 device = #;
static char text[32] = "12";
static double ratio = 1;
static Node *list;
static Pair pair;
static Shape plain, *shape = &plain;
static Square square;
static u32 f0(u32 x, u32 *p) { return x + p[x & 7]; }
static u32 c0(u32 x) { return $S += x; }
static inline u32 indirect(u32 x) { return callback && calls++ < 20 ? callback(x) : x; }
static __attribute__((constructor(101))) void first() { hidden = (usize)a2 ^ 0x5a5a; }
`

const ending = `extern "C" u32 @visible(u32 x) { return $S += x + $A[1]; }
static void show() {
  printf("%d %u %u %u %u %u %u %u\n", errno, hash(a0), hash(a1), hash(a2), hash(a3), hash(a4), hash(a5), hash(@shared));
  printf("%u %u %u %u %u %u %u %u %u %s %a\n", s0, s1, s2, s3, s4, s5, s6, s7, device, text, ratio);
  printf("%u %u %u %u %u %u %u\n", hash(q0), hash(q1), hash(h0), hash(h1), hash((u32 *)(hidden ^ 0x5a5a)), pair.low, pair.high);
  for (Node *n = list; n; n = n->next) printf("%u %u\n", n->value, hash(n->words));
}
extern "C" void @main() {
  show();
  q0[0] += indirect(1) + shape->area(2) + $F(3, q1);
  free(h0), h0 = 0;
  if (h1) h1 = (u32 *)realloc(h1, 4096);
  if (Node *n = list) list = n->next, delete n;
  show();
}
`

// generate returns the program of a seed.
func generate(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), prefix: prefixOf(seed), functions: 1}
	for _, f := range features {
		if g.IntN(100) < f.percent {
			g.statements, g.expressions = append(g.statements, f.statements...), append(g.expressions, f.expressions...)
		}
	}
	text := g.expand(declarations)
	for range 1 + g.IntN(3) {
		n := g.functions
		text += g.function(fmt.Sprint("f", n), 1+g.IntN(3))
		text += g.expand(fmt.Sprintf("static u32 c%d(u32 x) { return f%[1]d(x, $A); }\n", n))
		g.functions++
	}
	for n := range 2 + g.IntN(3) {
		text += g.function(fmt.Sprint("start", n), 2+g.IntN(5))
		text += g.expand(fmt.Sprintf(g.pick(
			"static __attribute__((constructor)) void run%d() { start%[1]d(#, $A); }\n",
			"static __attribute__((constructor(102))) void run%d() { start%[1]d(#, $A); }\n",
			"static u32 result%d = $S = start%[1]d(#, $A);\n",
			"static Scope scope%d{&$S, start%[1]d(#, $A)};\n",
		), n))
	}
	return text + g.expand(ending)
}

func prefixOf(seed uint64) string { return fmt.Sprintf("p%d_", seed) }

func (g *generator) function(name string, statements int) string {
	text := fmt.Sprintf("static %su32 %s(u32 x, u32 *p) {\n  u32 y = 1;\n", g.pick("", "NOINLINE "), name)
	for range statements {
		text += "  " + g.expand(g.pick(g.statements...)) + "\n"
	}
	return text + "  return x ^ y;\n}\n"
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

// expand fills in a rule. Each $H0 in it is the same slot.
func (g *generator) expand(rule string) string {
	g.names++
	g.depth++
	defer func() { g.depth-- }()
	rule = strings.NewReplacer("~", fmt.Sprint("v", g.names), "@", g.prefix, "$H0", g.pick("h0", "h1")).Replace(rule)
	var text strings.Builder
	for i := 0; i < len(rule); i++ {
		switch {
		case rule[i] == '$':
			i++
			text.WriteString(g.expand(g.rule(rule[i])))
		case rule[i] == '#' && !strings.HasPrefix(rule[i:], "#include"):
			fmt.Fprintf(&text, "%du", g.IntN(100))
		default:
			text.WriteByte(rule[i])
		}
	}
	return text.String()
}

func (g *generator) rule(symbol byte) string {
	isDeep := g.depth > 2+g.IntN(3)
	switch symbol {
	case 'B':
		if isDeep {
			return "{ $L += $X; }"
		}
		return "{ " + g.pick(g.statements...) + " }"
	case 'E':
		if isDeep {
			return "$X"
		}
		return g.pick(g.expressions...)
	case 'X':
		return g.pick("x", "y", "#", "$S", "$A[# & 7]")
	case 'L':
		return g.pick("$S", "$A[# & 7]", "$P[$X & 7]")
	case 'P':
		return g.pick("p", "$G")
	case 'G':
		return g.pick("$A", "$A", "$Q")
	case 'A':
		return g.pick("a0", "a1", "a2", "a3", "a4", "a5", "@shared")
	case 'S':
		return fmt.Sprint("s", g.IntN(8))
	case 'Q':
		return g.pick("q0", "q1")
	case 'H':
		return "$H0"
	case 'F':
		return fmt.Sprint("f", g.IntN(g.functions))
	case 'C':
		return fmt.Sprint("c", g.IntN(g.functions))
	}
	panic("no rule for $" + string(symbol))
}
