void set_level(int);

__attribute__((constructor)) static void first(void) { set_level(-1); }
