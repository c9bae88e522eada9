#include "transcript.h"
#include <strings.h>

static const char *texts[] = {"", "a", "A", "ab", "abc", "ABD", "abcabc", "b,c", "\xff\x80z", "_", ", a,,b c ,"};

static void one(const char *a) {
  size_t n = strlen(a);
  note("%zu %zu %zu\n", n, strnlen(a, 0), strnlen(a, 2));
  for (const char *p = "abc,\xff"; ; p++) {
    int c = *p;
    note("%ld %ld %ld %ld %ld ", offset(strchr(a, c), a), offset(strrchr(a, c), a), offset(strchrnul(a, c), a),
         offset(memchr(a, c, n), a), offset(memrchr(a, c, n), a));
    note("%ld %ld\n", offset(index(a, c), a), offset(rindex(a, c), a));
    if (!c) break;
  }
  char *copy = strdup(a), *part = strndup(a, 2), *rest;
  note("%s %s\n", copy, part);
  for (char *word = strtok_r(copy, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) note("[%s]", word);
  rest = strcpy(copy, a);
  for (char *word; (word = strsep(&rest, ","));) note("<%s>", word);
  free(copy);
  free(part);
}

static void two(const char *a, const char *b) {
  size_t na = strlen(a), nb = strlen(b), n = (na < nb ? na : nb) + 1;
  note("%d %d %d %d ", strcmp(a, b), strncmp(a, b, 2), strcasecmp(a, b), strncasecmp(a, b, 2));
  int order = memcmp(a, b, n);
  note("%d %d %d ", (order > 0) - (order < 0), !bcmp(a, b, n), strcoll(a, b));
  note("%ld %ld %ld %ld ", offset(strstr(a, b), a), *a ? offset(strcasestr(a, b), a) : 0, offset(memmem(a, na, b, nb), a),
       offset(strpbrk(a, b), a));
  note("%zu %zu\n", strspn(a, b), strcspn(a, b));
  char to[24];
#define INTO(call) (memset(to, '#', sizeof to), strcpy(to, a), note("%ld ", offset(call, to)), dump(to, sizeof to))
  INTO(strcpy(to, b));
  INTO(stpcpy(to, b));
  INTO(strncpy(to, b, 4));
  INTO(stpncpy(to, b, 4));
  INTO(strcat(to, b));
  INTO(strncat(to, b, 2));
  INTO(memcpy(to, b, nb));
  INTO(mempcpy(to, b, nb));
  INTO(memccpy(to, b, 'b', nb));
  INTO(memmove(to + 1, to, nb));
  INTO((bzero(to + 1, nb), bcopy(b, to + 3, nb), to));
}

static void work(void) {
  EACH(i, texts) {
    one(texts[i]);
    EACH(j, texts) two(texts[i], texts[j]);
  }
  // These stop at the first difference or match, and so need no terminator.
  char open[2] = {'a', 'b'};
  SHOW(strncmp(open, "ax", 100));
  SHOW(offset(memchr(open, 'b', 100), open));
  // Equal pointers compare equal without having an address.
  const char **x[] = {texts, texts + 1}, **y[] = {texts, texts + 1};
  SHOW(memcmp(x, y, sizeof x));
}
