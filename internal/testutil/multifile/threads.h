
BEGIN_C
int pthread_create(unsigned long *, const void *, void *(*)(void *), void *);
int pthread_join(unsigned long, void **);
int pthread_once(int *, void (*)(void));
void call_once(int *, void (*)(void));
END_C

// ThreadSanitizer does not see the order that glibc's call_once makes.
#if __has_feature(thread_sanitizer)
#define call_once pthread_once
#endif

static inline void goodbye(void) { SAY("goodbye", 0); }

static inline void *runner(void *work) { return (void *)(size_t)((u32 (*)(void))work)(); }

// race has several threads do the same work at once.
static inline u32 race(u32 (*work)(void)) {
  unsigned long threads[3];
  for (int i = 0; i < 3; i++) pthread_create(&threads[i], 0, runner, (void *)work);
  u32 sum = work();
  for (int i = 0; i < 3; i++) {
    void *result;
    pthread_join(threads[i], &result);
    sum = sum * 31 + (u32)(size_t)result;
  }
  return sum;
}
