// Shows the order of everything that runs before and after main.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int *local;
static void late(void) { puts("registered while exiting"); }
static void first(void) { puts("first handler"); }
static void second(void) { printf("second handler sees %d\n", *local), atexit(late); }

__attribute__((constructor(300))) static void b(int argc) { printf("constructor 300, argc %d\n", argc), atexit(first); }
__attribute__((constructor(200))) static void a(void) { puts("constructor 200"); }
__attribute__((destructor(200))) static void z(void) { puts("destructor 200"); }
__attribute__((destructor(300))) static void y(void) { puts("destructor 300"); }

static void leave(int depth) { depth ? leave(depth - 1) : exit(7); }

int main(void) {
  int n = 42;
  char text[32];
  snprintf(text, sizeof text, "%p", (void *)&n);
  local = (int *)(uintptr_t)strtoull(text, NULL, 16);
  atexit(second);
  leave(3);
}
