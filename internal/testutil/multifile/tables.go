package multifile

const (
	tableSize = "enum { @size = ${4|64|600} };\n"
	tableType = tableSize + `
struct @Table {
  u32 words[@size];
  @Table(u32 seed) { fill(words, @size, seed); }
};
`
)

// tableIdioms compute tables in loops, which is the work that folding is meant to remove.
var tableIdioms = []idiom{
	{
		name:    "filled_table",
		header:  tableSize,
		exports: `extern u32 @words[@size];`,
		source: `
$S u32 @words[@size];
$C static void @start(void) {
  u32 seed = $D;
  for (u32 i = 0; i < @size; i++) @words[i] ${=|=|+=} i * i + seed;
}`,
		uses:  expressions("@words[$X % @size]", "@words[$X % @size] += #"),
		state: "hash(@words, @size)",
	},
	{
		name:    "read_only_table",
		header:  tableSize,
		exports: `u32 @at(u32), @digest(void);`,
		source: `
static u32 @words[@size];
$C static void @start(void) { fill(@words, @size, $D); }
$S u32 @at(u32 i) { return @words[i % @size]; }
$S u32 @digest(void) { return hash(@words, @size); }`,
		uses:  expressions("@at($X)"),
		state: "@digest()",
	},
	{
		name:    "lazy_table",
		header:  tableSize,
		exports: `u32 *@get(void);`,
		source: `
static u32 @storage[@size], *@words;
$S u32 *@get(void) {
  if (!@words) {
    @words = ${@storage|(u32 *)malloc(sizeof @storage)};
    fill(@words, @size, $D);
  }
  return @words;
}
$C static void @start(void) { @get(); }`,
		uses:  expressions("@get()[$X % @size]", "@get()[$X % @size] ^= #"),
		state: "hash(@get(), @size)",
	},
	{
		name: "side_effect_table", cxx: true,
		header:  tableSize,
		exports: `extern u32 @words[@size];`,
		source: `
$S u32 @words[@size];
${static bool @filled = (fill(@words, @size, $D), true);|static struct @Filler { @Filler(); } @filler $P;
@Filler::@Filler() { fill(@words, @size, $D); }}`,
		uses:  expressions("@words[$X % @size]", "@words[$X % @size] = #"),
		state: "hash(@words, @size)",
	},
	{
		name: "const_table", cxx: true, ready: afterOwner,
		header:  tableType,
		exports: `extern const @Table @table;`,
		source:  `$S const @Table @table $I ($D);`,
		uses:    expressions("@table.words[$X % @size]"),
		state:   "hash(@table.words, @size)",
	},
	{
		name: "object_table", cxx: true, ready: afterOwner,
		header:  tableType,
		exports: `extern @Table @table;`,
		source:  `$S @Table @table $I ($D);`,
		uses:    expressions("@table.words[$X % @size]", "@table.words[$X % @size] += #"),
		state:   "hash(@table.words, @size)",
	},
	{
		name: "local_table", cxx: true,
		header:  tableType,
		exports: `const u32 *@get();`,
		source:  `$S const u32 *@get() { static const @Table table($D); return table.words; }`,
		uses:    expressions("@get()[$X % @size]"),
		state:   "hash(@get(), @size)",
	},
	{
		name: "inline_table", cxx: true, ready: afterHeader,
		header: tableType + `inline const @Table @table(${#|$D});`,
		uses:   expressions("@table.words[$X % @size]"),
		state:  "hash(@table.words, @size)",
	},
}
