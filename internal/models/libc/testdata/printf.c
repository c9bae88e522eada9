#include "transcript.h"
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static const char *flags[] = {"", "-", "+", " ", "0", "+0", "-0"};
static const char *sizes[] = {"", "1", "12", ".0", ".1", ".5", "12.3"};

static void work(void) {
  char format[32];
  static const long long ints[] = {0, 1, -1, 255, INT_MIN, LLONG_MIN};
  EACH(f, flags) EACH(s, sizes) {
    for (const char *verb = "diuoxX"; *verb; verb++) {
      sprintf(format, "%%%s%s%sll%c|", strchr("oxX", *verb) && s % 2 ? "#" : "", flags[f], sizes[s], *verb);
      EACH(i, ints) note(format, ints[i]);
    }
    static const double floats[] = {0, -0.0, 0.5, 1.5, 2.5, 0.25, 1e-5, 0.0001, 99999.5, 1e6, -1234.5678, 1e22};
    for (const char *verb = "efgEG"; *verb; verb++) {
      sprintf(format, "%%%s%s%s%c|", f % 2 && !strchr("gG", *verb) ? "#" : "", flags[f], sizes[s], *verb);
      EACH(i, floats) note(format, floats[i]);
    }
    note("\n");
  }
  note("%hhd %hhu %hd %hx %d %u %ld %zu %td %jd\n", 200, -1, 40000, -2, -3, -3, -4L, (size_t)-5, (ptrdiff_t)-6, (intmax_t)-7);
  note("%5s|%-5s|%.2s|%.0s|%c|%3c|%%|%#.0o\n", "ab", "ab", "abc", "abc", 'x', 'y', 0);
  note("%*d|%-*d|%*d|%.*d|%.*f|%.*s\n", 4, 1, 4, 2, -4, 3, 3, 4, -1, 0.5, 2, (char[]){'a', 'b'});
  note("%2$s %1$d %2$s %3$*1$d\n", 4, "two", 3);
  note("%d %d %d %d %d %d %d %g %g %g %g %g %g %g %g %g %Lg %s\n", 1, 2, 3, 4, 5, 6, 7, 1., 2., 3., 4., 5., 6., 7., 8., 9., 1.5L, "end");
  for (int i = 0; i < 300; i++) {
    union { unsigned long long bits; double value; } x = {draw()};
    long double y = (long double)x.value * 3.1L;
    if (isfinite(x.value)) note("%.17g %.30e %f %.25Lg %Le\n", x.value, x.value, x.value, y, y);
  }
  char small[6] = "#####";
  SHOW(snprintf(small, 4, "%s", "abcdef"));
  dump(small, sizeof small);
  SHOW(snprintf(small, sizeof small, "a%cb", 0));
  dump(small, sizeof small);
  SHOW(snprintf(NULL, 0, "%100d", 1));
  char *grown;
  SHOW(asprintf(&grown, "%s-%d", "id", 7));
  note("%s\n", grown);
  free(grown);
}
