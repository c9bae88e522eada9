// What every generated program starts with. It includes no header, to keep compilation quick.
typedef unsigned u32;
typedef __SIZE_TYPE__ usize;
extern "C" {
int printf(const char *, ...) noexcept;
int snprintf(char *, usize, const char *, ...) noexcept;
int vsnprintf(char *, usize, const char *, __builtin_va_list) noexcept;
int puts(const char *) noexcept;
int rand() noexcept;
char *getenv(const char *) noexcept;
unsigned long strtoul(const char *, char **, int) noexcept;
usize strlen(const char *) noexcept;
void *memmove(void *, const void *, usize) noexcept;
void *memset(void *, int, usize) noexcept;
int memcmp(const void *, const void *, usize) noexcept;
void *calloc(usize, usize) noexcept;
void *realloc(void *, usize) noexcept;
void free(void *) noexcept;
void qsort(void *, usize, usize, int (*)(const void *, const void *));
int atexit(void (*)()) noexcept;
[[noreturn]] void exit(int) noexcept;
int fesetround(int) noexcept;
int *__errno_location() noexcept __attribute__((const));

// The other translation unit.
extern u32 ext_value;
extern u32 *ext_pointer;
u32 ext_pure(u32) __attribute__((const));
u32 *ext_address() __attribute__((const));
u32 ext_call(u32) noexcept;
void ext_keep(u32 *);
void ext_keep_indirect(u32 **);
void ext_lend(u32 *);
void ext_register(u32 (*)(u32));
void ext_throw(u32);
void ext_free(void *);
}
#define errno (*__errno_location())
#define NOINLINE __attribute__((noinline))

namespace {
struct Node { u32 value; u32 *words; Node *next; };
struct Big { u32 words[8]; u32 *more; };
struct Pair { u32 low, high; };
struct Failure { u32 code; };
struct Scope {
  u32 *log, mark;
  ~Scope() { *log = *log * 3 + mark; }
};
struct Shape {
  u32 side = 2;
  virtual u32 area(u32 x) { return side++ + x; }
};
struct Square : Shape {
  u32 area(u32 x) override { return side * side ^ x; }
};

inline u32 hash(const u32 *words) {
  u32 h = 0;
  for (int i = 0; words && i < 8; i++) h = h * 31 + words[i];
  return h;
}
inline u32 *fresh() { return (u32 *)calloc(8, 4); }
inline int ascending(const void *a, const void *b) { return (*(u32 *)a > *(u32 *)b) - (*(u32 *)a < *(u32 *)b); }
inline NOINLINE u32 byValue(Big big, u32 i) { return (big.words[i & 7] += i) + hash(big.words) + big.more[i & 7]++; }
inline NOINLINE Big makeBig(u32 x, u32 *more) { return {{x, 1, x * x, 3}, more}; }
inline NOINLINE Pair swapped(Pair p) { return {p.high, p.low + 1}; }
inline NOINLINE void failIf(u32 x) { if (x & 1) throw Failure{x}; }
inline u32 sum(u32 count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  u32 total = 0;
  while (count--) total += __builtin_va_arg(list, u32), total += (*__builtin_va_arg(list, u32 *))++;
  __builtin_va_end(list);
  return total;
}
inline u32 format(char *to, const char *pattern, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, pattern);
  u32 length = vsnprintf(to, 32, pattern, list);
  __builtin_va_end(list);
  return length;
}
}
