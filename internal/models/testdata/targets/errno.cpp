// Folded and kept code take turns with errno.
#include <cerrno>
#include <cstdio>
#include <cstdlib>

static long parse(const char *text) {
  errno = 0;
  long n = strtol(text, nullptr, 10);
  return errno == ERANGE ? -1 : n;
}

static long sum() {
  long total = 0;
  for (int i = 0; i < 50; i++) total += parse("1234");
  return total;
}

long folded = sum();
long overflowed = parse("99999999999999999999");
int afterOverflow = errno;
bool opened = (errno = 7, fopen("missing", "r"));
int afterOpen = errno;
int restored = [] {
  int saved = errno;
  long n = sum();
  errno = saved;
  return int(n);
}();
int afterRestoring = errno;
int branch = (errno = 5, getenv("NEVER_SET") ? 0 : errno);
int last = (errno = 3);

int main() {
  int now = errno;
  printf("%ld %ld %d %d %d %d %d %d %d %d\n", folded, overflowed, afterOverflow, opened, afterOpen, restored, afterRestoring, branch, last, now);
}
