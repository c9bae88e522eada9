// Runs each of many linked programs in a process of its own, and plays the other translation unit.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

typedef unsigned u32;
struct Constructor { int priority; void (*run)(); void *key; };
struct Program {
  long seed, count;
  Constructor *constructors;
  u32 *shared;
  u32 (*visible)(u32);
  void (*main)();
};

static Program *current;
static u32 *kept, **keptIndirect, *lent, (*registered)(u32), depth;

static u32 stir(u32 *words, u32 x) {
  for (int i = 0; words && i < 8; i++) x = x * 33 + words[i];
  if (words) words[x & 7] += x;
  return x;
}

extern "C" {
extern Program programs[];
u32 ext_value = 5, *ext_pointer;
u32 ext_pure(u32 x) { return x * 2654435761u >> 7; }
u32 *ext_address() { return current->shared; }
void ext_keep(u32 *words) { kept = words; }
void ext_keep_indirect(u32 **pointer) { keptIndirect = pointer; }
void ext_lend(u32 *words) { lent = words; }
void ext_register(u32 (*callback)(u32)) { registered = callback; }
void ext_throw(u32 x) { if (x & 1) throw x; }
void ext_free(void *block) { free(block); }

// ext_call reads and writes all that another module could.
u32 ext_call(u32 x) {
  x = stir(current->shared, stir(kept, stir(lent, x + ext_value++)));
  if (keptIndirect) x = stir(*keptIndirect, x);
  if (depth++ == 0) x += current->visible(x) + (registered ? registered(x) : 0);
  depth--;
  printf("ext %u %d\n", x, errno);
  errno = x & 3;
  return x;
}
}

static void run() {
  alarm(60);
  ext_pointer = current->shared;
  atexit([] { ext_call(0); });
  errno = 0;
  for (int priority : (int[]){101, 102, 65535})
    for (long i = 0; i < current->count; i++)
      if (current->constructors[i].priority == priority) current->constructors[i].run();
  current->main();
  exit(0);
}

int main() {
  for (current = programs; current->main; current++) {
    printf("== %ld\n", current->seed);
    fflush(stdout);
    int status = 0;
    if (fork() == 0) run();
    wait(&status);
    printf("status %d\n", status);
  }
}
