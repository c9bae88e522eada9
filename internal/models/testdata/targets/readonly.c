// The one block that start-up leaves is only read. Others are resized and freed.
#include <stdio.h>
#include <stdlib.h>

static int *squares;

__attribute__((constructor)) static void start(void) {
  squares = malloc(100 * sizeof *squares);
  for (int i = 0; i < 100; i++) squares[i] = i * i;
}

int main(void) {
  int *own = realloc(malloc(sizeof *own), 1000);
  *own = squares[7];
  printf("%d\n", *own);
  free(own);
}
