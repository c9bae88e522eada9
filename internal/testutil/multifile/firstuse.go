package multifile

import (
	_ "embed" // for threads.h
	"slices"
)

//go:embed threads.h
var threadsPrelude string

// A table is long enough to be worth folding. Its seed is a number, a variable that the program may
// change, or another first use.
const (
	lazySeed = `${#|#|#|$D|$D|@pair()|@pair()|@seed|@limits.low}`
	lazyKnob = `extern u32 @seed; u32 @turn(u32);`
	lazyVars = `
$S u32 @seed = #;
static struct { u32 low, high; } @limits = {#, #};
static u32 @pair(void) { u32 first = $D; first = first * 31 + $D; return first * 31 + $D; }
$S u32 @turn(u32 x) { return ${x|x|@seed += x|@limits.low += x|@limits.high += x}; }
`
	lazyTable = `
struct @Table {
  u32 words[300];
  Vector more;
  @Table(u32 seed) { fill(words, 300, seed); for (u32 i = 0; i < ${0|9}; i++) more.push(words[i]); }
  ${|~@Table() { SAY("@ends", digest()); }}
  u32 digest() const { return hash(words, 300) + more.digest(); }
};
`
)

// lazyUses can change a result after its first use, or its seed before that. Threads only read.
var lazyUses = []use{
	{expression: "@words()[$X % 300]"},
	{expression: "@words()[$X % 7] += 1"},
	{expression: "@turn($X)"},
	{expression: "race($N)", needs: "static u32 $N(void) { return hash(@words(), 300); }"},
	{expression: "race($N)", needs: "static u32 $N(void) { return @words()[299]; }"},
}

// firstUseIdioms are the ways to compute something when it is first needed.
var firstUseIdioms = []idiom{
	{
		name:    "once_array",
		exports: lazyKnob + `u32 *@words(void);`,
		source: lazyVars + `
static u32 @cells[300], @runs;
static void @load(void) { ${||@runs++;} fill(@cells, 300, ` + lazySeed + `); ${||||atexit(goodbye);} }
$S u32 *@words(void) { static int once; ${pthread_once|call_once}(&once, @load); return @cells; }`,
		uses:  lazyUses,
		state: "hash(@words(), 300)",
	},
	{
		name:    "once_sieve",
		exports: lazyKnob + `u32 *@words(void); extern u32 @cells[300];`,
		source: lazyVars + `
$S u32 @cells[300];
static void @load(void) {
  for (u32 i = 2; i < 300; i++)
    if (!@cells[i]) for (u32 k = 2 * i; k < 300; k += i) @cells[k] = i * # % 1009 + 1;
}
$S u32 *@words(void) { static int once; pthread_once(&once, @load); return @cells; }`,
		uses:  append(expressions("@cells[$X % 20] += 1", "@cells[$X % 300]"), lazyUses...),
		state: "hash(@words(), 300)",
	},
	{
		name:    "once_block",
		exports: lazyKnob + `u32 *@words(void);`,
		source: lazyVars + `
static u32 *@block;
static void @load(void) { u32 seed = ` + lazySeed + `; fill(@block = (u32 *)malloc(1200), 300, seed); }
$S u32 *@words(void) { static int once; pthread_once(&once, @load); return @block; }`,
		uses:  lazyUses,
		state: "hash(@words(), 300)",
	},
	{
		name: "static_pointer", cxx: true,
		header:  lazyTable,
		exports: lazyKnob + `u32 *@words(void);`,
		source:  lazyVars + `$S u32 *@words(void) { static @Table *it = new @Table(` + lazySeed + `); return it->words; }`,
		uses:    lazyUses,
		state:   "hash(@words(), 300)",
	},
	{
		name: "static_object", cxx: true, lifetime: outlivesUsers,
		header:  lazyTable,
		exports: lazyKnob + `u32 *@words(void);`,
		source:  lazyVars + `$S u32 *@words(void) { static @Table it(` + lazySeed + `); return it.words; }`,
		uses:    slices.Delete(slices.Clone(lazyUses), 2, 3), // each must construct it
		state:   "hash(@words(), 300)",
	},
	{
		name: "inline_static", cxx: true,
		header: `
struct @Rows { u32 words[300]; @Rows() { fill(words, 300, ${#|#|$D}); } };
inline u32 *@words() { static @Rows it; return it.words; }
inline u32 @turn(u32 x) { return x; }`,
		uses:  lazyUses,
		state: "hash(@words(), 300)",
	},
}
