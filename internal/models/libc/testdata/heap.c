#include "transcript.h"
#include <malloc.h>
#include <stdint.h>

static void work(void) {
  int *zeros = calloc(5, sizeof *zeros);
  dump(zeros, 5 * sizeof *zeros);
  int **list = NULL;
  for (int n = 1; n <= 5; n++) {
    list = n % 2 ? realloc(list, n * sizeof *list) : reallocarray(list, n, sizeof *list);
    list[n - 1] = zeros + n - 1;
  }
  list = realloc(list, 3 * sizeof *list);
  SHOW(list[2] - zeros);
  void *a = aligned_alloc(64, 128), *b = memalign(256, 1), *c, *plain = malloc(16);
  SHOW(posix_memalign(&c, 32, 10));
  note("%d %d %d %d\n", (int)((uintptr_t)a % 64), (int)((uintptr_t)b % 256), (int)((uintptr_t)c % 32), (int)((uintptr_t)plain % 16));
  void *all[] = {zeros, list, a, b, c, plain, NULL};
  EACH(i, all) free(all[i]);
}
