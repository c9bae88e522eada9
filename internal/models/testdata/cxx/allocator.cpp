// The program's own operators serve every form of new and the library's allocations too.
#include <new>
#include <stdexcept>
#include <string>

#include "log.h"

alignas(64) static char arena[1 << 14];
static size_t used;

static void *take(size_t n) { return count(n), used += (n + 63) & ~63, arena + used - ((n + 63) & ~63); }
void *operator new(size_t n) { return note("new"), take(n); }
void *operator new(size_t n, std::align_val_t a) { return note("aligned new"), count(size_t(a)), take(n); }
void operator delete(void *p) noexcept { count((char *)p - arena), note("delete"); }
void operator delete(void *p, std::align_val_t) noexcept { count((char *)p - arena), note("aligned delete"); }

static void start() {
  std::align_val_t wide{64};
  operator delete[](operator new[](10));
  operator delete(operator new(11, std::nothrow), 11);
  operator delete[](operator new[](12, std::nothrow), 12);
  operator delete(operator new(13), std::nothrow);
  operator delete[](operator new[](14, wide), wide);
  operator delete(operator new(15, wide, std::nothrow), 15, wide);
  std::string s(40, 'x');
  s.append(100, 'y'), s.insert(3, s), s.resize(30), s.shrink_to_fit();
  std::runtime_error e("a message"), copy(e);
  note(copy.what());
}
