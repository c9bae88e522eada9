// Uses most kinds of instruction and constant, and prints one number a line.
#include <stdarg.h>
int printf(const char *, ...);
#define APART __attribute__((noinline))
typedef int lanes __attribute__((vector_size(16)));
struct big { long part[4]; };
struct pair { long first; double second; };
long total, table[4] = {3, 1, 4, 1}, *middle = &table[2];
int seed = -77;

// A switch, and a table of labels.
APART long choose(int n) { switch (n & 7) { case 0: return n / 3; case 3: return n % 5; case 5: return (unsigned)n >> 3; default: return n >> 1; } }
APART long jump(int n) { static void *to[] = {&&even, &&odd}; goto *to[n & 1]; even: return total++; odd: return total--; }
APART long spoil(struct big b) { return b.part[1] *= 2; }
APART struct pair both(long n) { return (struct pair){n ^ 5, -(float)n / 3}; }
APART lanes turn(lanes v) { return __builtin_shufflevector(v, v * v, 7, 0, 5, 2); }
APART long sum(int count, ...) {
  va_list list;
  va_start(list, count);
  long result = 0;
  while (count--) result += va_arg(list, long);
  va_end(list);
  return result;
}
long (*indirect)(int) = choose;
void show(long n) { printf("%ld\n", n); }

int main(void) {
  for (int i = 0; i < 8; i++) show(indirect(seed + i) + jump(i));
  struct big b = {{1, seed, 3, 4}};
  show(spoil(b) + b.part[1]);
  struct pair p = both(seed);
  show(p.second > 25.5 ? (long)(p.second * 1e3L) : p.first);
  show(turn((lanes){1, 2, seed, 4})[seed & 3]);
  show(sum(3, 1L, *middle, (long)((__int128)seed * seed << 70 >> 68)));
  long expected = __atomic_add_fetch(&total, 5, __ATOMIC_SEQ_CST);
  show(__sync_val_compare_and_swap(&total, expected, 9));
  show(total);
  char sized[seed + 80];
  show(sizeof sized);
  return 0;
}
