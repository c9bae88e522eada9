// A block that start-up allocates is freed through a pointer, so the hook needs a landing pad for indirect branches.
#include <stdlib.h>
#include <string.h>

static char *name;
static void (*volatile release)(void *) = free;

__attribute__((constructor)) static void start(void) { name = strdup("guarded"); }

int puts(const char *);

int main(void) {
  puts(name);
  release(name);
}
