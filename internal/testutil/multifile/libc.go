package multifile

// libcIdioms share state that the C library holds.
var libcIdioms = []idiom{
	{
		name:    "errno",
		exports: `extern const char @text[]; u32 @parse(const char *); extern u32 @port;`,
		source: `
$S const char @text[] = "8080";
$S u32 @parse(const char *text) {
  errno = 0;
  long value = strtol(text, 0, 10);
  return errno ? (u32)errno : (u32)value;
}
$S u32 @port;
$C static void @start(void) { @port = @parse(${@text|getenv("MULTIFILE_UNSET") ? "1" : "2"}); }`,
		uses: expressions(
			`@parse(${@text|"12"|"99999999999999999999"})`,
			`errno = 0, strtol(@text, 0, 10), (u32)errno`,
			`fopen("/no/such/file", "r") ? 0 : (u32)errno`,
			`(u32)(errno = ${0|#})`,
		),
		state: "(u32)errno + @port",
	},
	{
		name:  "locale",
		uses:  expressions(`(u32)!setlocale(LC_CTYPE, ${"C.UTF-8"|"C.UTF-8"|"C"})`, "towupper(0xe0 + $X % 16)"),
		state: "towupper(0xe9)",
	},
	{
		name:    "rounding",
		exports: `u32 @set(int), @round(u32); extern u32 @rounded;`,
		source: `
$S u32 @set(int mode) {
  _Pragma("STDC FENV_ACCESS ON")
  return (u32)fesetround(mode);
}
$S u32 @round(u32 x) {
  _Pragma("STDC FENV_ACCESS ON")
  return (u32)nearbyint(x % 1000 + 0.25);
}
$S u32 @rounded;
$C static void @start(void) { @rounded = @round(#); }`,
		uses:  expressions("@set(${FE_UPWARD|FE_UPWARD|FE_TONEAREST})", "@round($X)"),
		state: "@round(2) + 4 * @rounded",
	},
}
