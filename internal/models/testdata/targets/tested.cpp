// Each table depends on state that another file could change first, so it is tested at run time.
// The linker sends calls of snprintf to a counter, which shows which path was taken.
#include <cstdio>
#include <mutex>
#include <sstream>

extern "C" int formatted;

static char prices[40][16];
__attribute__((constructor)) static void format() {
  for (int i = 0; i < 40; i++) snprintf(prices[i], 16, "%.2f", i / 8.0);
}

#ifdef __GLIBCXX__
static char streamed[16];
__attribute__((constructor)) static void stream() {
  for (int i = 0; i < 10; i++) {
    std::ostringstream out;
    out << i * 1000;
    snprintf(streamed, 16, "%s", out.str().c_str());
  }
}

std::mutex lock;
int total;
__attribute__((constructor)) static void add() {
  std::lock_guard<std::mutex> held(lock);
  char digits[8];
  for (int i = 0; i < 100; i++) total += snprintf(digits, 8, "%d", i);
}
#else
static char streamed[1];
int total;
#endif

int main() { printf("%s %s %d\n%d", prices[39], streamed, total, formatted); }
