package multifile

// registryIdioms collect entries from every file. Their states depend on the entries' order.
var registryIdioms = []idiom{
	{
		name: "linked_list",
		header: `
struct @Node { u32 value, linked; struct @Node *next; };
INLINE u32 @digest(const struct @Node *node) {
  u32 sum = 0;
  for (u32 i = 0; node && i < 1000; i++, node = node->next) sum = sum * 31 + node->value;
  return sum;
}`,
		exports: `extern struct @Node *@head; u32 @link(struct @Node *, u32);`,
		source: `
$S struct @Node *@head;
$S u32 @link(struct @Node *node, u32 value) {
  if (!node->linked++) node->next = @head, @head = node;
  return node->value += value;
}`,
		uses: []use{
			{"@link(&$N, $X)", "static struct @Node $N = {#};"},
			{expression: "@link((struct @Node *)calloc(1, sizeof(struct @Node)), ${$X|RUN_TIME})"},
			{expression: "@head ? @head->value++ : 0"},
		},
		state: "@digest(@head)",
	},
	{
		name: "self_registering", cxx: true,
		header: `
struct @Handler {
  u32 value;
  @Handler *next;
  static @Handler *head;
  @Handler(u32 value) : value(value), next(head) { head = this; }
  virtual u32 handle(u32 x) { return x * 31 + value; }
  static u32 all(u32 x) {
    u32 i = 0;
    for (@Handler *h = head; h && i++ < 1000; h = h->next) x = h->handle(x);
    return x;
  }
};
struct @Leaving : @Handler {
  using @Handler::@Handler;
  u32 handle(u32 x) override { return x * 17 + value; }
  ~@Leaving() {
    SAY("@leaves", value);
    @Handler **link = &head;
    while (*link != this) link = &(*link)->next;
    *link = next;
  }
};`,
		source:  "@Handler *@Handler::head;\nstatic @Handler @builtin $P ($D);",
		globals: []string{"${static|} ${@Handler|@Leaving} $N $P (${#|RUN_TIME|$D});"},
		uses:    expressions("@Handler::all($X)", "@Handler::head ? @Handler::head->value += $X : 0"),
		state:   "@Handler::all(0)",
	},
	{
		name:    "growing_array",
		exports: `u32 @add(u32), @digest(void);`,
		source: `
static u32 *@entries, @count, @capacity;
$S u32 @add(u32 entry) {
  if (@count == @capacity) @entries = (u32 *)realloc(@entries, (@capacity += 2) * sizeof(u32));
  @entries[@count] = entry;
  return @count++;
}
$S u32 @digest(void) { return hash(@entries, @count); }
${|$C static void @start(void) { @add(#); @add($D); }}`,
		uses:  expressions("@add($X)", "@add($X)", "@add(RUN_TIME)"),
		state: "@digest()",
	},
	{
		name: "first_use_vector", cxx: true, lifetime: outlivesUsers,
		exports: `Vector &@all();`,
		source:  `$S Vector &@all() { static Vector all; return all; }`,
		globals: []string{"static u32 $N = @all().push(${#|RUN_TIME});"},
		uses:    expressions("@all().push($X)"),
		state:   "@all().digest()",
	},
	{
		// Its constructor is constexpr, so it is ready at once. Only its destructor is registered late.
		name: "constant_vector", cxx: true, lifetime: untilExit,
		exports: `extern Vector @all;`,
		source:  `$S Vector @all;`,
		globals: []string{"static u32 $N = @all.push($D);"},
		uses:    expressions("@all.push($X)"),
		state:   "@all.digest()",
	},
	{
		name: "inline_vector", cxx: true, ready: afterHeader, lifetime: outlivesUsers,
		header: `inline Vector @all;`,
		uses:   expressions("@all.push($X)"),
		state:  "@all.digest()",
	},
}
