#include "transcript.h"
#include <ctype.h>
#include <locale.h>

#define CLASSES(X) X(isalnum) X(isalpha) X(isblank) X(iscntrl) X(isdigit) X(isgraph) X(islower) X(isprint) \
  X(ispunct) X(isspace) X(isupper) X(isxdigit) X(isascii) X(toascii) X(tolower) X(toupper)
#define AS_MACRO_AND_FUNCTION(f) note("%d %d ", f(c), (f)(c));

static void work(void) {
  for (int c = -1; c < 256; c++) {
    CLASSES(AS_MACRO_AND_FUNCTION)
    note("\n");
  }
#ifdef __GLIBC__
  for (int c = -128; c < 0; c++) {
    CLASSES(AS_MACRO_AND_FUNCTION)
  }
  struct lconv *l = localeconv();
  note("[%s][%s][%s][%s] %d %d\n", l->decimal_point, l->thousands_sep, l->grouping, l->negative_sign, l->frac_digits, l->int_n_sign_posn);
#endif
}
