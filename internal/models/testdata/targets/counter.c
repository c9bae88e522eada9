// The other file of tested.cpp. With CHANGE it sets a locale before that file's constructors run.
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

int formatted;

int __wrap_snprintf(char *out, size_t size, const char *format, ...) {
  va_list args;
  va_start(args, format);
  formatted++;
  return vsnprintf(out, size, format, args);
}

#ifdef CHANGE
__attribute__((constructor(101))) static void change(void) { uselocale(newlocale(LC_ALL_MASK, "C", 0)); }
#endif
