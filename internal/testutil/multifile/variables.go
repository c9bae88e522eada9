package multifile

// variableIdioms share plain variables: counters, flags, options and pointers.
var variableIdioms = []idiom{
	{
		name:    "counter",
		exports: `extern u32 @last;`,
		source:  `$S u32 @last = ${0|#};`,
		uses:    expressions("++@last", "@last++", "@last += $X"),
		state:   "@last",
	},
	{
		name:    "flag",
		exports: `extern u32 @mode, @limit;`,
		source: `
$S u32 @mode = ${0|#}, @limit;
$C static void @start(void) { ${@mode = #;|if (!@mode) @mode = #;|@limit = @mode * $D;} ${|@limit = #;} }`,
		uses:  expressions("@mode = $X", "@mode = 0", "@mode ? @limit : #", "@limit = #"),
		state: "@mode * 1000 + @limit",
	},
	{
		name:    "lazy_log",
		exports: `u32 @log(u32), @count(void);`,
		source: `
static u32 @ready, @lines;
static FILE *@out;
static void @setup(void) {
  if (@ready) return;
  ${@ready = 1; @out = stdout; @lines = $D;|@lines = $D; @out = stdout; @ready = 1;}
}
$S u32 @log(u32 x) { @setup(); fprintf(@out, "@log %u\n", x); return ++@lines; }
$S u32 @count(void) { return @lines * 2 + @ready; }
$C static void @start(void) { @setup(); }`,
		uses:  expressions("@log($X)"),
		state: "@count()",
	},
	{
		name:    "ready_flag",
		exports: `extern u32 @ready, *@block; extern FILE *@out;`,
		source: `
$S u32 @ready, *@block;
$S FILE *@out;
$C static void @start(void) {
  @out = stdout;
  @block = (u32 *)calloc(4, sizeof(u32));
  @block[1] = ${#|RUN_TIME|$D};
  @ready = 1;
}`,
		uses:  expressions(`@ready ? (u32)fprintf(@out, "@out %u\n", $X) : 0`, "@ready ? @block[$X & 3] += # : 0"),
		state: "@ready ? hash(@block, 4) : 0",
	},
	{
		name:    "options",
		exports: `u32 *@find(const char *), @derived(void);`,
		source: `
static struct { const char *name; u32 value; } @all[] = {{"size", #}, {"depth", #}, {"spare", 0}};
static u32 @total;
$S u32 *@find(const char *name) {
  u32 i = 0;
  while (i < 2 && strcmp(@all[i].name, name)) i++;
  return &@all[i].value;
}
$S u32 @derived(void) { return @total; }
$C static void @start(void) {
  for (u32 i = 0; i < *@find("size") % 200; i++) @total += i * *@find("depth");
  ${|*@find("depth") = #;}
}`,
		uses:  expressions(`*@find(${"size"|"depth"}) = $X`, `*@find(${"size"|"depth"|"other"})`, "@derived()"),
		state: `@derived() + *@find("size") * 7 + *@find("depth")`,
	},
	{
		name:    "hook",
		exports: `extern u32 (*@hook)(u32), @result;`,
		source: `
static u32 @standard(u32 x) { return x + #; }
static u32 @better(u32 x) { return x * 3 + $D; }
$S u32 (*@hook)(u32) = ${0|@standard}, @result;
$C static void @start(void) { ${if (!@hook) @hook = @standard;|@hook = @better;|} if (@hook) @result = @hook(#); }`,
		uses: []use{
			{expression: "@hook ? @hook($X) : 0"},
			{"@hook = $N, 0u", "static u32 $N(u32 x) { return x ^ $D; }"},
			{"@hook = $N, $N_calls++", "static u32 $N_calls = #;\nstatic u32 $N(u32 x) { return $N_calls += x; }"},
		},
		state: "@hook ? @hook(1) + @result : @result",
	},
	{
		name:    "lent_address",
		exports: `u32 *@address(void), @twice(void);`,
		source: `
static u32 @secret[2] = {#}, @copy;
$S u32 *@address(void) { return @secret; }
$S u32 @twice(void) { return @copy; }
$C static void @start(void) { @copy = 2 * @secret[0]; @secret[1] ${=|+=} $D; }`,
		uses:  expressions("@address()[$X & 1] += #", "*@address() = $X", "@address()[1]"),
		state: "hash(@address(), 2) + @twice()",
	},
	{
		name:    "watched_address",
		exports: `extern u32 *@watched;`,
		source:  "static u32 @nobody;\n$S u32 *@watched = &@nobody;",
		uses: []use{
			{expression: "*@watched += $X"},
			{"@watched = &$N, $N += #", "static u32 $N = #;"},
			{"$N++", "static u32 $N;\n$C static void $N_lend(void) { $N += #; @watched = &$N; $N *= 3; }"},
		},
		state: "*@watched",
	},
}
