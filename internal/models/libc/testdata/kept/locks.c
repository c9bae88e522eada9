// A lock that is held across kept code, or past the end of start-up, must be taken at run time.
#include <pthread.h>
#include <stdio.h>

long folded;
static pthread_mutex_t scratch, across, held;

__attribute__((constructor(200))) static void whole(void) {
  pthread_mutex_lock(&scratch);
  folded = 1234567;
  pthread_mutex_unlock(&scratch);
}

__attribute__((constructor(300))) static void interrupted(void) {
  pthread_mutex_lock(&across);
  puts("inside");
  printf("%d\n", pthread_mutex_trylock(&across));
  pthread_mutex_unlock(&across);
}

__attribute__((constructor(400))) static void unfinished(void) {
  pthread_mutexattr_t checked;
  pthread_mutexattr_init(&checked);
  pthread_mutexattr_settype(&checked, PTHREAD_MUTEX_ERRORCHECK);
  pthread_mutex_init(&held, &checked);
  pthread_mutex_lock(&held);
}

int main(void) {
  printf("%ld %d %d %d\n", folded, pthread_mutex_trylock(&scratch), pthread_mutex_trylock(&across), pthread_mutex_unlock(&held));
}
