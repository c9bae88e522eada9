package libc_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/models/libc"
)

// prelude stands in for the headers, which are not installed for most targets.
const prelude = `
typedef __SIZE_TYPE__ size_t;
void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t), free(void *), *memcpy(void *, const void *, size_t);
char *strcpy(char *, const char *), *strdup(const char *), *__strcpy_chk(char *, const char *, size_t);
size_t strlen(const char *);
long strtol(const char *, char **, int);
double strtod(const char *, char **);
float strtof(const char *, char **);
int snprintf(char *, size_t, const char *, ...), sscanf(const char *, const char *, ...), rand(void), isalpha(int), abs(int);
int pthread_mutex_lock(void *);
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));
char buffer[64];
long mutex[8];
int calls, numbers[] = {21, 10, 20};
int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }
int never_tied(const void *a, const void *b) { return by_tens(a, b) > 0 ? 1 : -1; }
int stable(const void *a, const void *b) { return by_tens(a, b) ?: (char *)a - (char *)b; }
unsigned hashes[] = {0, 0x60000000, 0xc0000000, 0x20000000};
int wrapping(const void *a, const void *b) { return *(const unsigned *)a - *(const unsigned *)b; }
long double strtold(const char *, char **);
int strcmp(const char *, const char *);
int compare(void) { return strcmp(buffer, "z"); }
int is_negative(int n) { return n < 0; }
int same(int n) { return n; }
int counting(const void *a, const void *b) { calls++; return by_value(a, b); }
`

const (
	gnu      = "x86_64-linux-gnu"
	muslLibc = "x86_64-linux-musl"
	armLinux = "aarch64-linux-gnu"
	wasiLibc = "wasm32-wasi"
	apple    = "arm64-apple-macos"
	firmware = "thumbv7m-none-eabi"
	folds    = engine.Reason("")
)

func TestWhatStaysAtRunTime(t *testing.T) {
	for _, tt := range []struct {
		target, code string
		want         engine.Reason
	}{
		{gnu, `rand();`, engine.ExternalCall}, // other modules share its state
		{gnu, `snprintf(buffer, 64, "%p", buffer);`, engine.NeedsAddress},
		{gnu, `snprintf(buffer, 64, "%m");`, engine.Unsupported},
		{gnu, `snprintf(buffer, 64, "%n", &calls);`, engine.ExternalCall},
		{gnu, `snprintf(buffer, 64, "%999999999d", 1);`, engine.Unsupported},
		{gnu, `snprintf(buffer, 64, "%d %d", 1);`, engine.UndefinedBehavior},
		{gnu, `snprintf(buffer, 64, "%d", 1.0);`, engine.UndefinedBehavior},
		{gnu, `strcpy(buffer, "a"); snprintf(buffer, 64, "%s/b", buffer);`, engine.UndefinedBehavior},
		{gnu, `strcpy(buffer, "a"); snprintf(buffer + 2, 62, "%s/b", buffer);`, folds},
		{gnu, `float x; sscanf("1e+", "%f", &x);`, engine.ExternalCall},
		{gnu, `long x; sscanf("99999999999999999999", "%ld,", &x);`, engine.ExternalCall}, // ERANGE is taken back
		{gnu, `sscanf("99999999999999999999,", "%*d");`, engine.ExternalCall},
		{gnu, `sscanf("1e99,", "%*f");`, engine.ExternalCall},
		{gnu, `sscanf("1", "%*d,");`, engine.ExternalCall},
		{gnu, `sscanf("1s", "%as", buffer);`, engine.ExternalCall},
		{gnu, `snprintf(buffer, 64, "%.9999999999s", "a");`, engine.Unsupported},
		{gnu, `strtof("0x9.fe0088p-133", 0);`, engine.ExternalCall}, // glibc 2.36 rounds it down
		{gnu, `strtod("nan(99999999999999999999)", 0);`, engine.ExternalCall},
		{gnu, `strtof("0x9.fe0089p-133", 0);`, folds},
		{gnu, `snprintf(buffer, -1, "a");`, folds},
		{gnu, `strtol("1", 0, 1);`, engine.Errno},
		{gnu, `calloc(-1, 2);`, engine.MemoryLimit},
		{gnu, `char *p = malloc(1); free(p); free(p);`, engine.UndefinedBehavior},
		{gnu, `free(buffer);`, engine.UndefinedBehavior},
		{gnu, `char *p = malloc(1); realloc(p, 2); *p = 0;`, engine.UndefinedBehavior},
		{gnu, `strlen(malloc(4));`, engine.UndefinedBehavior},
		{gnu, `strcpy(malloc(2), "ab");`, engine.UndefinedBehavior},
		{gnu, `strcpy(buffer, "abc"); strcpy(buffer + 1, buffer);`, engine.UndefinedBehavior},
		{gnu, `__strcpy_chk(buffer, "abc", 3);`, engine.UndefinedBehavior},
		{gnu, `__strcpy_chk(buffer, "abc", 4);`, folds},
		{gnu, `abs(-2147483647 - 1);`, engine.UndefinedBehavior},
		{gnu, `isalpha(300);`, engine.UndefinedBehavior},
		{gnu, `pthread_mutex_lock(mutex); pthread_mutex_lock(mutex);`, engine.ExternalCall},
		{gnu, `strdup("a"); } void *malloc(size_t n) { return buffer;`, engine.ExternalCall},

		{muslLibc, `qsort(numbers, 3, sizeof(int), by_value);`, folds},
		{muslLibc, `qsort(numbers, 3, sizeof(int), by_tens);`, engine.ExternalCall},
		{muslLibc, `qsort(numbers, 3, sizeof(int), counting);`, engine.ExternalCall},
		{muslLibc, `qsort(numbers, 3, sizeof(int), never_tied);`, engine.ExternalCall},
		{muslLibc, `qsort(numbers, 3, sizeof(int), stable);`, engine.ExternalCall},
		{muslLibc, `qsort(numbers, 2, sizeof(int), never_tied);`, folds},
		{muslLibc, `qsort(hashes, 4, sizeof(int), wrapping);`, engine.ExternalCall},
		{muslLibc, `snprintf(buffer, -1, "a");`, engine.ExternalCall}, // it fails with EOVERFLOW
		{muslLibc, `strtol("x", 0, 10);`, engine.ExternalCall},        // it sets EINVAL
		{muslLibc, `snprintf(buffer, 64, "%p", (void *)0);`, engine.ExternalCall},
		{apple, `snprintf(buffer, 64, "%g %lld", strtod("0.1", 0), 1LL);`, folds},
		{apple, `pthread_mutex_lock(mutex);`, engine.ExternalCall},
		{firmware, `snprintf(buffer, 64, "%s-%04lx", strdup("id"), strtol("17", 0, 10));`, folds},
		{firmware, `snprintf(buffer, 64, "%f", 1.0);`, engine.ExternalCall},
		{firmware, `snprintf(buffer, 64, "%lld", 1LL);`, engine.ExternalCall},
		{"x86_64-pc-cygwin", `if (snprintf(buffer, 64, "%ld", 1L << 40) != 13) rand();`, folds},
		{firmware, `malloc(0);`, engine.ExternalCall},

		{gnu, `calls = compare();`, folds},
		{armLinux, `calls = compare();`, engine.ExternalCall},
		{armLinux, `calls = strcmp(buffer, "");`, folds}, // zero is zero everywhere
		{armLinux, `int n = compare(); calls = n < 0 ? 1 : n >= 1 ? 2 : !n;`, folds},
		{armLinux, `calls = is_negative(-compare()) + ((unsigned)compare() >> 31);`, folds},
		{armLinux, `calls = compare() < -1;`, engine.ExternalCall},
		{armLinux, `calls = compare() >> 30;`, engine.ExternalCall},
		{armLinux, `calls = (char)compare() < 0;`, engine.ExternalCall},
		{armLinux, `calls = same(compare());`, engine.ExternalCall},
		{armLinux, `calls = same(compare()) > 0;`, folds},
		{wasiLibc, `snprintf(buffer, 64, "%g", strtod("0.1", 0));`, folds},
		{wasiLibc, `strtol("99999999999999999999", 0, 10);`, engine.Errno},
		{wasiLibc, `strtold("1", 0);`, engine.ExternalCall},
	} {
		t.Run(tt.target+" "+tt.code, func(t *testing.T) {
			t.Parallel()
			source := filepath.Join(t.TempDir(), "test.c")
			if err := os.WriteFile(source, []byte(prelude+"void test(void) { "+tt.code+" }"), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := evaluate(t, compile(t, source, "--target="+tt.target), "test")
			refusal, refused := errors.AsType[*engine.Refusal](err)
			if (err == nil) != (tt.want == folds) || err != nil && (!refused || refusal.Reason != tt.want) {
				t.Errorf("got %v, want the reason %q", err, tt.want)
			}
		})
	}
}

func TestWhichCallsAreBounded(t *testing.T) {
	for _, tt := range []struct {
		target, declaration string
		known               bool
	}{
		{gnu, "ptr @getenv(ptr)", true},
		{gnu, "i32 @printf(ptr, ...)", true},
		{gnu, "i32 @puts(...)", true},
		{apple, `i32 @"\01_fputs"(ptr, ptr)`, true},
		{firmware, "i32 @__cxa_atexit(ptr, ptr, ptr)", true},
		{firmware, "i32 @printf(ptr, ...)", false}, // it calls the program's _write
		{gnu, "void @read()", false},               // some other function of that name
		{gnu, "i32 @index(i32, i32)", false},
		{gnu, "i32 @fork()", false},
		{gnu, "ptr @dlopen(ptr, i32)", false},
		{gnu, "ptr @dlsym(ptr, ptr)", false},
		{gnu, "i32 @_setjmp(ptr)", false},
		{gnu, "i32 @system(ptr)", false},
	} {
		f, err := irtext.Parse("test.ll", []byte(strings.Join([]string{`target triple = "` + tt.target + `"`, "declare " + tt.declaration}, "\n")))
		if err != nil {
			t.Fatal(err)
		}
		model := libc.Models(f.Module)(f.Module.Globals[0])
		if known := model != nil && model.Effects.Known; known != tt.known {
			t.Errorf("%s on %s: bounded is %t", tt.declaration, tt.target, known)
		}
	}
}
