extern int exported;
void show(int);

__attribute__((constructor)) static void first(void) { show(exported); }
