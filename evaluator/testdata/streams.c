// Reads standard input in every way, and echoes it to both output streams.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  for (int i = 1; i <= argc; i++) printf("argv[%d] = %s\n", i, argv[i] ? argv[i] : "null");
  int a, b;
  double x;
  char word[8], line[6], block[4], *whole = NULL;
  printf("scanf %d\n", scanf("%d,%d %lf %7s", &a, &b, &x, word));
  printf("%d %d %g %s\n", a, b, x, word);
  printf("%d\n", getchar());
  printf("%d\n", ungetc('!', stdin));
  for (int i = 0; i < 3; i++) fputs(fgets(line, sizeof line, stdin), stdout), putchar('|');
  size_t size = 0;
  long n = getline(&whole, &size, stdin);
  fprintf(stderr, "getline %ld %s", n, whole);
  free(whole);
  fwrite(block, 1, fread(block, 1, sizeof block, stdin), stdout);
  printf("feof %d\n", !!feof(stdin));
  for (int c; (c = getc_unlocked(stdin)) != EOF;) putc_unlocked(c + 1, stdout);
  printf("feof %d %d\n", !!feof(stdin), !!feof_unlocked(stdin));
  printf("%d %d\n", scanf("%d", &a), fgets(line, sizeof line, stdin) == NULL);
  errno = ERANGE;
  perror("last");
  return 256 + puts("end");
}
