// A wide character prints only once the locale has changed, and the tables change with it.
#include <ctype.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

long folded, same;
char text[16];

__attribute__((constructor)) static void start(void) {
  folded = atol("1234567");
  const unsigned short **slot = __ctype_b_loc();
  const unsigned short *before = *slot;
  setlocale(LC_ALL, "C.UTF-8");
  same = *slot == before;
  snprintf(text, sizeof text, "%lc", 0xe9);
}

int main(void) { printf("%ld %ld %s %d\n", folded, same, text, isalpha('a')); }
