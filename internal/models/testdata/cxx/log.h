// Each program does its work in start(), which runs before main, and logs what it sees.
#include <cstdio>
#include <cstring>

static char log_text[1 << 18];
static size_t log_used;

static void note(const char *text) {
  size_t n = strlen(text);
  memcpy(log_text + log_used, text, n);
  log_used += n;
  log_text[log_used++] = '\n';
}

static void count(unsigned long long n) {
  do log_text[log_used++] = "0123456789abcdef"[n % 16];
  while (n /= 16);
  log_text[log_used++] = ' ';
}

static unsigned long long seed = 1;

static size_t below(size_t n) {
  seed = seed * 6364136223846793005 + 1442695040888963407;
  return (seed >> 33) % n;
}

// Without exceptions, a position past the end stops the program.
#ifdef __cpp_exceptions
static const size_t past_end = 1;
#else
static const size_t past_end = 0;
#endif

static void start();
static const bool started = (start(), true);

int main() { puts(log_text); }
