extern int shared;

__attribute__((constructor(300))) static void first(void) { shared = 2; }
