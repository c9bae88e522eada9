extern int *p, ready;
void show(int);

__attribute__((constructor)) static void first(void) { show(ready && !p); }
