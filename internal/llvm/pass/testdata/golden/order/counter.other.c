extern int count;

__attribute__((constructor)) static void first(void) { count++; }
