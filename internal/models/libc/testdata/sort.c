#include "transcript.h"

struct entry { int key; const char *name; };

static int by_key(const void *a, const void *b) { return ((const struct entry *)a)->key - ((const struct entry *)b)->key; }

static int by_remainder(const void *a, const void *b, void *modulus) {
  return *(const int *)a % *(int *)modulus - *(const int *)b % *(int *)modulus;
}

static int by_text(const void *a, const void *b) { return strcmp(*(char *const *)a, *(char *const *)b); }

static void work(void) {
  static const char *names[] = {"one", "two", "three", "four", "five", "six", "seven"};
  for (int n = 0; n <= 40; n += n < 4 ? 1 : 12) {
    struct entry table[40];
    for (int i = 0; i < n; i++) table[i] = (struct entry){i * 17 % 41, names[i % 7]};
    qsort(table, n, sizeof *table, by_key);
    for (int i = 0; i < n; i++) note("%d:%s ", table[i].key, table[i].name);
    for (struct entry probe = {-1}; probe.key < 42; probe.key++)
      note("%ld ", offset(bsearch(&probe, table, n, sizeof *table, by_key), table));
    note("\n");
  }
  qsort(names, COUNT(names), sizeof *names, by_text);
  EACH(i, names) note("%s ", names[i]);
  // Elements that tie are the same bytes, so every library gives the same array.
  int numbers[] = {15, 3, 21, 3, 15, 8}, modulus = 10;
  qsort_r(numbers, COUNT(numbers), sizeof *numbers, by_remainder, &modulus);
  dump(numbers, sizeof numbers);
}
