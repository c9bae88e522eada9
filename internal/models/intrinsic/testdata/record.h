// A test program defines compute(), which records values. The test evaluates compute() and
// compares the records with those that the native main() prints.
//
// Operands come from writable external arrays, so that clang cannot fold them.
typedef unsigned long long u64;

struct { u64 line, value; } records[sizeof(void *) > 2 ? 60000 : 1000];
u64 record_count;

__attribute__((noinline)) static void record(u64 line, u64 value) {
	records[record_count].line = line;
	records[record_count++].value = value;
}

#define INT(x) record(__LINE__, (u64)(x))
#define COUNT(a) (sizeof(a) / sizeof *(a))
#define EACH(x, a) for (__typeof__(*(a)) *x##_at = (a), x; x##_at < (a) + COUNT(a) && (x = *x##_at, 1); x##_at++)

// Records the first size bytes of x.
#define BYTES(x, size) do { \
	__typeof__(x) value_ = (x); \
	for (unsigned at_ = 0; at_ < (size); at_ += 8) { \
		u64 word_ = 0; \
		__builtin_memcpy(&word_, (char *)&value_ + at_, (size) - at_ < 8 ? (size) - at_ : 8); \
		INT(word_); \
	} \
} while (0)
#define BITS(x) BYTES(x, _Generic((x), long double: 10, default: sizeof(x)))

void compute(void);

#ifdef NATIVE
int printf(const char *, ...);
int main(void) {
	compute();
	for (unsigned i = 0; i < record_count; i++)
		printf("%llu %llu\n", records[i].line, records[i].value);
}
#endif
