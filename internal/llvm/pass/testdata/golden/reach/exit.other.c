extern int exported;
void show(int);

__attribute__((destructor)) static void last(void) { show(exported); }
