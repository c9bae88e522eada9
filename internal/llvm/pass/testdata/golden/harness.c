// The functions that the cases declare and no library has. A case's other file may replace unknown.
#include <stdio.h>

void show(int n) { printf("%d\n", n); }

__attribute__((weak)) void unknown(void) { puts("unknown"); }
