extern int squares[];

__attribute__((constructor)) static void first(void) { squares[3] = -1; }
