typedef unsigned u32;
typedef __SIZE_TYPE__ size_t;
typedef struct _IO_FILE FILE;

#ifdef __cplusplus
#define BEGIN_C extern "C" {
#define END_C }
#define INLINE inline
#else
#define BEGIN_C
#define END_C
#define INLINE static inline
#endif

BEGIN_C
extern FILE *stdout;
int printf(const char *, ...);
int fprintf(FILE *, const char *, ...);
FILE *fopen(const char *, const char *);
void *calloc(size_t, size_t);
void *malloc(size_t);
void *realloc(void *, size_t);
void free(void *);
int atexit(void (*)(void));
char *getenv(const char *);
long strtol(const char *, char **, int);
int strcmp(const char *, const char *);
char *setlocale(int, const char *);
unsigned towupper(unsigned);
int fesetround(int);
double nearbyint(double);
int *__errno_location(void) __attribute__((const));
END_C

#define errno (*__errno_location())
#define LC_CTYPE 0
#define FE_TONEAREST 0
#ifdef __aarch64__
#define FE_UPWARD 0x400000
#else
#define FE_UPWARD 0x800
#endif

// RUN_TIME is 1, which no compiler can know.
#define RUN_TIME ((u32)!getenv("MULTIFILE_UNSET"))
#define SAY(label, value) printf("%s %u\n", label, (u32)(value))

INLINE u32 hash(const u32 *words, u32 count) {
  u32 sum = count;
  for (u32 i = 0; i < count; i++) sum = sum * 31 + words[i];
  return sum;
}

INLINE void fill(u32 *words, u32 count, u32 seed) {
  for (u32 i = 0; i < count; i++) words[i] = seed = seed * 69069 + i;
}

#ifdef __cplusplus
inline void *operator new(size_t, void *place) noexcept { return place; }

struct Vector {
  u32 *words = nullptr;
  u32 size = 0, capacity = 0;
  ~Vector() { delete[] words; }
  u32 push(u32 word) {
    if (size == capacity) {
      u32 *larger = new u32[capacity = capacity * 2 + 1];
      for (u32 i = 0; i < size; i++) larger[i] = words[i];
      delete[] words;
      words = larger;
    }
    words[size] = word;
    return size++;
  }
  u32 digest() const { return hash(words, size); }
};
#endif
