extern int seeds[];

__attribute__((constructor)) static void first(void) { seeds[0] = 5; }
