#include <xmmintrin.h>

__attribute__((constructor)) static void first(void) { _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON); }
