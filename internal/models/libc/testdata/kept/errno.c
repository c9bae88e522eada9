// errno must hold at run time what the folded calls left in it.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

long folded, failed, seen;

__attribute__((constructor)) static void start(void) {
  close(-1);
  int saved = errno;
  errno = 0;
  folded = strtol("1234567", NULL, 10);
  if (errno == 0) errno = saved;
  seen = errno;
  failed = strtol("99999999999999999999", NULL, 10);
  perror("start");
  seen = seen * 100 + errno;
}

int main(void) { printf("%ld %ld %ld\n", folded, failed, seen); }
