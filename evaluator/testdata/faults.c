#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

int mystery(void);

static int read_at(int *p, int i) {
  return p[i];
}

int main(int argc, char **argv) {
  int *p = calloc(4, sizeof *p);
  puts("before");
  switch (argv[1][0]) {
  case 'b': return read_at(p, 4);
  case 'f': free(p); return read_at(p, 0);
  case 'x': return mystery();
  case 'a': assert(argc == 9);
  case 'o': return fopen("secret", "r") != NULL;
  }
  for (;;) {}
}
