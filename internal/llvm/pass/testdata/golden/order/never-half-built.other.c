extern int seed, ready;
void show(int);

__attribute__((constructor)) static void first(void) { show(ready && !seed); }
