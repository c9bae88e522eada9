package multifile

const (
	// A Service may hold a run-time value and a heap block, and may print as it starts and ends.
	serviceType = `
struct @Service {
  FILE *out = ${nullptr|nullptr|stdout};
  u32 level = ${#|#|#|RUN_TIME|$D};
  Vector items;
  @Service() { ${||SAY("@opens", level);} for (u32 i = 0; i < ${0|3}; i++) items.push(level + i); }
  ${|~@Service() { SAY("@closes", digest()); }|~@Service() { SAY("@closes", level); }}
  u32 serve(u32 x) { if (out) fprintf(out, "@serves %u\n", x); return level += x; }
  u32 digest() const { return items.digest() + level * 2 + (out != nullptr); }
};
`
	// Stats are plain numbers, with a destructor or without.
	statsType = `
struct @Stats {
  u32 total = ${#|#|$D};
  @Stats() { for (u32 i = 0; i < #; i++) total += i; }
  ${|~@Stats() { SAY("@destroyed", total); }}
};
`
)

var (
	serviceUses  = expressions("@get().serve($X)", "@get().items.push($X)", "@get().level")
	serviceUsers = []string{"static @Service &$N = @get();", "u32 $N = @get().level;"}
)

// objectIdioms are C++'s ways to have one object for all files.
var objectIdioms = []idiom{
	{
		name: "singleton", cxx: true, lifetime: outlivesUsers,
		header:  serviceType,
		exports: `@Service &@get();`,
		source:  `$S @Service &@get() { static @Service it; return it; }`,
		globals: serviceUsers,
		uses:    serviceUses,
		state:   "@get().digest()",
	},
	{
		name: "inline_singleton", cxx: true, lifetime: outlivesUsers,
		header:  serviceType + `inline @Service &@get() { static @Service it; return it; }`,
		globals: serviceUsers,
		uses:    serviceUses,
		state:   "@get().digest()",
	},
	{
		name: "undestroyed_singleton", cxx: true,
		header:  serviceType,
		exports: `@Service &@get();`,
		source: `
$S @Service &@get() {
  ${static @Service *const it = new @Service;|static @Service *it; if (!it) it = new @Service;|` +
			`alignas(@Service) static char room[sizeof(@Service)]; static @Service *it = new (room) @Service;}
  return *it;
}`,
		globals: serviceUsers,
		uses:    serviceUses,
		state:   "@get().digest()",
	},
	{
		name: "nifty_counter", cxx: true, ready: afterHeader, lifetime: outlivesUsers,
		header:  serviceType + `static struct @Init { @Init(); ~@Init(); } @init;`,
		exports: `@Service &@get();`,
		source: `
static u32 @users;
alignas(@Service) static char @room[sizeof(@Service)];
$S @Service &@get() { return *__builtin_launder(reinterpret_cast<@Service *>(@room)); }
@Init::@Init() { if (@users++ == 0) new (@room) @Service; }
@Init::~@Init() { if (--@users == 0) @get().~@Service(); }`,
		uses:  serviceUses,
		state: "@get().digest()",
	},
	{
		name: "global_service", cxx: true, ready: afterOwner, lifetime: outlivesUsers,
		header:  serviceType,
		exports: `@Service &@get();`,
		source:  "${static|} @Service @it $I;\n$S @Service &@get() { return @it; }",
		uses:    serviceUses,
		state:   "@get().digest()",
	},
	{
		name: "inline_service", cxx: true, ready: afterHeader, lifetime: outlivesUsers,
		header: serviceType + "inline @Service @it;\ninline @Service &@get() { return @it; }",
		uses:   serviceUses,
		state:  "@get().digest()",
	},
	{
		name: "inline_stats", cxx: true, ready: afterHeader, lifetime: outlivesUsers,
		header: statsType + "inline @Stats @stats;\ninline u32 @base = @stats.total + $D;",
		uses:   expressions("@stats.total += $X", "@base += $X", "@stats.total"),
		state:  "@stats.total * 7 + @base",
	},
	{
		name: "template_member", cxx: true, ready: fromMain, lifetime: untilExit,
		header: statsType + `
template <int N> struct @Of { static @Stats stats; };
template <int N> @Stats @Of<N>::stats;`,
		uses:  expressions("@Of<${0|1}>::stats.total += $X"),
		state: "@Of<0>::stats.total * 7 + @Of<1>::stats.total",
	},
	{
		name: "type_ids", cxx: true,
		header: `
template <class T> struct @Ids { static inline T last = ${0|#}; };
template <int N> u32 @id() { static const u32 id = ++@Ids<u32>::last; return id; }`,
		globals: []string{"inline u32 $N = @id<${0|1|2}>();"},
		uses:    expressions("@id<${0|1|2}>()", "@Ids<u32>::last += $X"),
		state:   "@Ids<u32>::last",
	},
}
