#include <pthread.h>

extern pthread_once_t once;

static void nothing(void) {}

__attribute__((constructor)) static void first(void) { pthread_once(&once, nothing); }
