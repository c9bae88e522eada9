// Each program does its work in a constructor and notes what it sees. main prints the notes, so
// the native, the interpreted and the folded program must all print the same.
#define _GNU_SOURCE
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EACH(i, array) for (size_t i = 0; i < COUNT(array); i++)
#define SHOW(expression) note("%s = %ld\n", #expression, (long)(expression))

static char transcript[1 << 22];
static size_t used;

static void note(const char *format, ...) {
  va_list list;
  va_start(list, format);
  used += vsnprintf(transcript + used, sizeof transcript - used, format, list);
  va_end(list);
}

static void dump(const void *p, size_t n) {
  for (size_t i = 0; i < n; i++) note("%02x", ((const unsigned char *)p)[i]);
  note("\n");
}

static long offset(const void *p, const void *base) { return p ? (const char *)p - (const char *)base : -1; }

static unsigned long long draw(void) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state ^ state >> 29;
}

__attribute__((constructor)) static void work(void);

int main(void) { fwrite(transcript, 1, used, stdout); }
