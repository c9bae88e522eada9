// What the C library does differently from one target to the next.
#include <ctype.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifndef __wasi__
#include <pthread.h>
#endif

static char text[512];
static const char *words[] = {"pear", "apple", "quince", "fig", "applesauce"};

static int sign(int n) { return (n > 0) - (n < 0); }
static int by_text(const void *a, const void *b) { return strcmp(*(char **)a, *(char **)b); }

#ifndef __wasi__
static struct {
  pthread_mutex_t plain;
  int after_plain;
  pthread_mutex_t recursive, destroyed;
  pthread_rwlock_t shared;
  int after_shared;
} locks = {.after_plain = 1, .after_shared = 2};

static void use_locks(void) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&locks.recursive, &kind);
  pthread_mutex_init(&locks.plain, NULL);
  pthread_mutex_lock(&locks.plain), pthread_mutex_lock(&locks.recursive), pthread_mutex_lock(&locks.recursive);
  pthread_mutex_unlock(&locks.plain), pthread_mutex_unlock(&locks.recursive), pthread_mutex_unlock(&locks.recursive);
  pthread_mutex_destroy(&locks.destroyed);
  pthread_rwlock_init(&locks.shared, NULL);
  pthread_rwlock_rdlock(&locks.shared), pthread_rwlock_unlock(&locks.shared);
  pthread_rwlock_wrlock(&locks.shared), pthread_rwlock_unlock(&locks.shared);
}
#else
static int locks;
static void use_locks(void) {}
#endif

__attribute__((constructor)) static void start(void) {
  use_locks();
  qsort(words, 5, sizeof *words, by_text);
  div_t d = div(-17, 5);
  ldiv_t l = ldiv(1000003, -7);
  lldiv_t ll = lldiv(1LL << 40, 1000);
  int n;
  float x;
  sscanf("12 0.1", "%d %f", &n, &x);
  snprintf(text, sizeof text, "%s %d %d %d %ld %ld %lld %lld %d %.12g %.17g %zu %c %d", words[1], sign(strcmp(words[0], words[4])),
           d.quot, d.rem, l.quot, l.rem, ll.quot, ll.rem, n, x, strtod("2.2250738585072019e-300", NULL), sizeof(long),
           toupper(*words[2]), !!ispunct(*words[0] - 1));
  const struct lconv *c = localeconv();
  sprintf(text + strlen(text), " %s|%s|%s|%d %d", c->decimal_point, c->grouping, c->negative_sign, c->int_frac_digits, c->int_n_sign_posn);
}

int main(void) {
  puts(text);
  for (size_t i = 0; i < sizeof locks; i++) printf("%x ", ((unsigned char *)&locks)[i]);
}
