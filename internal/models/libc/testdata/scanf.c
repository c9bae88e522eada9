#include "transcript.h"
#include <errno.h>

static void scan(const char *text, const char *format) {
  _Alignas(16) char a[16], b[16], c[16];
  memset(a, '#', 16), memset(b, '#', 16), memset(c, '#', 16);
  errno = 0;
  int matched = sscanf(text, format, a, b, c);
  note("%s <- %s: %d, errno %d\n", format, text, matched, errno);
  dump(a, 16), dump(b, 16), dump(c, 16);
}

static int forward(const char *text, const char *format, ...) {
  va_list list;
  va_start(list, format);
  int n = vsscanf(text, format, list);
  va_end(list);
  return n;
}

static void work(void) {
  static const char *texts[] = {"", " ", "12", "-12 34 56", "0x1f,017", "1.5 2e3", "ab cd", "a-]b", "7%8", "+", "1 -inf"};
  static const char *formats[] = {"%d", "%d %d %d", "%hhd%hd%lld", "%u", "%i,%i", "%x,%o", "%1d%n%d", "%f %lf", "%s %s", "%3s%n",
    "%c", " %c%c", "%[a-c]", "%[^ ] %zu", "%[]a-]", "%d%%%d", "ab %s", "%d %*d %d", ""};
  EACH(t, texts) EACH(f, formats) scan(texts[t], formats[f]);
  int major, minor;
  SHOW(forward("v3.14", "v%d.%d", &major, &minor));
  SHOW(major * 100 + minor);
}
