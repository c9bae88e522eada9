package multifile

import "slices"

// addReplacement now and then has one file replace a function that another calls.
func (g *generator) addReplacement() {
	if i := slices.IndexFunc(g.units, func(u *unit) bool { return u.library }); i >= 0 {
		if g.chance(15) {
			g.interpose(g.units[i])
		}
	} else if g.chance(10) {
		g.replaceAllocator()
	}
}

var interposedIdiom = idiom{
	name:    "interposed",
	exports: `u32 @buffers(void); extern u32 @bytes;`,
	source: `
u32 @buffers(void) { return #; }
u32 @bytes;
$C static void @start(void) { @bytes = 512 * @buffers(); }`,
	uses:  expressions("@buffers()", "@bytes"),
	state: "@bytes",
}

// interpose has the executable replace one of the library's functions.
func (g *generator) interpose(library *unit) {
	library.flags = append(library.flags, "-fsemantic-interposition")
	in := g.addInstance(&interposedIdiom, library, false)
	u := pick(g, filter(g.units, inExecutable))
	u.define(g.expand("u32 @buffers(void) { return 100 + #; }", site{instance: in, unit: u}))
}

// The state does not count allocations, since a compiler may leave some out.
var allocatorIdiom = idiom{
	name: "allocator", cxx: true,
	exports: `extern char *@pool;`,
	source: `
char *@pool;
static size_t @used;
__attribute__((constructor(150))) static void @start() { @pool = (char *)malloc(1 << 20); }
void *operator new(size_t size) { @used += (size + 15) / 16 * 16; return @pool + (1 << 20) - @used; }
void *operator new[](size_t size) { return operator new(size); }
void operator delete(void *) noexcept {}
void operator delete[](void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
void operator delete[](void *, size_t) noexcept {}`,
	uses:  []use{{"$N ? *$N += $X : *($N = new u32(#))", "static u32 *$N;"}},
	state: "(u32)(@pool != nullptr)",
}

// replaceAllocator defines an operator new that fails until its constructor has run, at priority 150.
// All other start-up code therefore comes later.
func (g *generator) replaceAllocator() {
	g.priorities = filter(g.priorities, func(p priority) bool { return p > 150 })
	g.addInstance(&allocatorIdiom, pick(g, filter(g.units, func(u *unit) bool { return u.cxx })), false)
}
