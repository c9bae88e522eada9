// What changes the state of the process, and so is evaluated only when a whole program runs.
#include "transcript.h"
#include <errno.h>
#include <limits.h>

#define WITH_ERRNO(format, call) (errno = 0, note(format, call), note(" errno %d\n", errno))

static void work(void) {
  WITH_ERRNO("%ld", strtol("99999999999999999999", NULL, 10));
  WITH_ERRNO("%ld", strtol("-9223372036854775809", NULL, 10));
  WITH_ERRNO("%lu", strtoul("-99999999999999999999", NULL, 10));
  WITH_ERRNO("%ld", strtol("1", NULL, 1));
  static const char *floats[] = {"1e400", "-1e99999999999", "1e-400", "4.9e-324", "0x1p-1074", "2.4703282292062328e-324"};
  EACH(i, floats) WITH_ERRNO("%a", strtod(floats[i], NULL));
  WITH_ERRNO("%p", calloc(ULONG_MAX / 2, 4));
  WITH_ERRNO("%p", malloc(ULONG_MAX));
  SHOW(atoi("4294967297"));
  for (int i = 0; i < 3; i++) SHOW(rand());
  srand(12345);
  for (int i = 0; i < 400; i++) SHOW(i % 2 ? rand() : random());
  srandom(0xfffffff0);
  SHOW(rand());
  char words[] = "a, b,c";
  for (char *word = strtok(words, ", "); word; word = strtok(NULL, ", ")) note("[%s]", word);
  note("%s|%s\n", strerror(ERANGE), strerror(0));
}
