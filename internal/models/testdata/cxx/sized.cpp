// Libraries differ on which operator delete their deleting destructors call.
#include <cstdlib>
#include <stdexcept>

#include "log.h"

void *operator new(size_t n) { return malloc(n); }
void operator delete(void *p) noexcept { note("plain"), free(p); }
void operator delete(void *p, size_t n) noexcept { count(n), note("sized"), free(p); }

static void start() {
  std::exception *e = new std::runtime_error("a message");
  delete e;
}
