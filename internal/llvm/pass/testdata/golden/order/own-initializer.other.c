extern int other;

__attribute__((constructor)) static void first(void) { other = -1; }
