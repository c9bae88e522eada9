#include <locale.h>

__attribute__((constructor)) static void first(void) { setlocale(LC_ALL, "C.UTF-8"); }
