extern int seed;

__attribute__((constructor)) static void first(void) { seed = 5; }
