#include "transcript.h"
#include <wchar.h>

static const wchar_t *texts[] = {L"", L"a", L"ab", L"abcabc", L"bc", L"\x100\x10000", L"\x200z"};

static int sign(int n) { return (n > 0) - (n < 0); }

static void two(const wchar_t *a, const wchar_t *b) {
  size_t na = wcslen(a), nb = wcslen(b), n = (na < nb ? na : nb) + 1;
  note("%zu %zu %d %d %d ", na, wcsnlen(a, 2), sign(wcscmp(a, b)), sign(wcsncmp(a, b, 2)), sign(wmemcmp(a, b, n)));
  note("%ld %ld %ld ", offset(wcschr(a, *b), a), offset(wcsrchr(a, *b), a), offset(wmemchr(a, *b, na), a));
  note("%ld %ld %zu %zu\n", offset(wcsstr(a, b), a), offset(wcspbrk(a, b), a), wcsspn(a, b), wcscspn(a, b));
  wchar_t to[14];
#define INTO(call) (wmemset(to, 0x1234, COUNT(to)), wcscpy(to, a), note("%ld ", offset(call, to)), dump(to, sizeof to))
  INTO(wcscpy(to, b));
  INTO(wcpcpy(to, b));
  INTO(wcsncpy(to, b, 4));
  INTO(wcscat(to, b));
  INTO(wcsncat(to, b, 1));
  INTO(wmemcpy(to, b, nb));
  INTO(wmemmove(to + 1, to, nb));
  wchar_t *copy = wcsdup(b);
  dump(copy, (nb + 1) * sizeof *copy);
  free(copy);
}

static void work(void) {
  EACH(i, texts) EACH(j, texts) two(texts[i], texts[j]);
  wchar_t *end;
  const wchar_t *number = L" -0x1f\x100";
  SHOW(wcstol(number, &end, 0));
  SHOW(end - number);
  note("%g %5ls|%lc\n", wcstod(L"2.5e1", NULL), L"ab", L'c');
}
