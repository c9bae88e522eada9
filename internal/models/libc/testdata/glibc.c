// What C leaves to the library, and glibc has settled.
#include "transcript.h"
#include <float.h>
#include <math.h>
#include <pthread.h>

static int calls;
static void count(void) { calls++; }

static int by_tens(const void *a, const void *b) { return *(const int *)a / 10 - *(const int *)b / 10; }

static int noted(const void *a, const void *b) {
  note("%d?%d ", *(const int *)a, *(const int *)b);
  return by_tens(a, b);
}

static void locks(void) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  SHOW(pthread_mutex_lock(&mutex));
  SHOW(pthread_mutex_trylock(&mutex));
  SHOW(pthread_mutex_unlock(&mutex));
  dump(&mutex, sizeof mutex);
  static const int kinds[] = {PTHREAD_MUTEX_NORMAL, PTHREAD_MUTEX_RECURSIVE, PTHREAD_MUTEX_ERRORCHECK};
  EACH(k, kinds) {
    pthread_mutexattr_t attributes;
    SHOW(pthread_mutexattr_init(&attributes));
    SHOW(pthread_mutexattr_settype(&attributes, kinds[k]));
    dump(&attributes, sizeof attributes);
    SHOW(pthread_mutex_init(&mutex, &attributes));
    SHOW(pthread_mutexattr_destroy(&attributes));
    SHOW(pthread_mutex_lock(&mutex));
    if (kinds[k] == PTHREAD_MUTEX_RECURSIVE) {
      SHOW(pthread_mutex_trylock(&mutex));
      SHOW(pthread_mutex_unlock(&mutex));
    }
    SHOW(pthread_mutex_unlock(&mutex));
    dump(&mutex, sizeof mutex);
    SHOW(pthread_mutex_destroy(&mutex));
    dump(&mutex, sizeof mutex);
  }
  pthread_rwlock_t rw;
  SHOW(pthread_rwlock_init(&rw, NULL));
  for (int round = 0; round < 2; round++) {
    SHOW(pthread_rwlock_rdlock(&rw));
    SHOW(pthread_rwlock_tryrdlock(&rw));
    dump(&rw, sizeof rw);
    SHOW(pthread_rwlock_unlock(&rw));
    SHOW(pthread_rwlock_unlock(&rw));
    SHOW(pthread_rwlock_wrlock(&rw));
    SHOW(pthread_rwlock_unlock(&rw));
    dump(&rw, sizeof rw);
  }
  SHOW(pthread_rwlock_destroy(&rw));
  pthread_cond_t condition;
  SHOW(pthread_cond_init(&condition, NULL));
  SHOW(pthread_cond_signal(&condition));
  SHOW(pthread_cond_broadcast(&condition));
  dump(&condition, sizeof condition);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  SHOW(pthread_once(&once, count));
  SHOW(pthread_once(&once, count));
  SHOW(calls);
  dump(&once, sizeof once);
}

static void work(void) {
  static const long double floats[] = {0, 1, -1.5, 1.03125, 0x1.fffp4, 0x1.08p0, 0x1.18p0, 0.1L, DBL_MIN, DBL_TRUE_MIN, DBL_MAX,
    LDBL_TRUE_MIN, 15.99, INFINITY, -INFINITY, NAN};
  EACH(i, floats) {
    double d = floats[i];
    long double l = floats[i];
    note("%a %A %.0a %#.0a %.1a %.20a %015a|%La %.0La %.2La|%08f %+G\n", d, d, d, d, d, d, d, l, l, l, d, d);
  }
  note("%p %8p %p %s|%.3s|%.6s|%'d\n", NULL, NULL, (void *)0x1234, (char *)NULL, (char *)NULL, (char *)NULL, 1234567);
  static const char *texts[] = {"", "x", "-", "0x", "0xg", ".", "nan", "-NaN", "nan(0x12)", "nan(", "0b1"};
  EACH(i, texts) {
    char *end;
    double d = strtod(texts[i], &end);
    note("%ld %ld ", end - texts[i], strtol(texts[i], NULL, 0));
    strtol(texts[i], &end, 16);
    note("%ld ", end - texts[i]);
    dump(&d, sizeof d);
  }
  int ties[] = {31, 12, 35, 11, 30, 19, 5, 33, 10};
  qsort(ties, COUNT(ties), sizeof *ties, noted);
  dump(ties, sizeof ties);
  SHOW(offset(bsearch(&(int){15}, ties, COUNT(ties), sizeof *ties, noted), ties));
  void *empty = malloc(0);
  SHOW(empty != NULL);
  SHOW(realloc(empty, 0) == NULL);
  unsigned seed = 7;
  for (int i = 0; i < 5; i++) SHOW(rand_r(&seed));
  locks();
}
