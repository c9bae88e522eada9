// Bit twiddling: a scrambled Gray code.
#include "kernel.h"
struct Result { unsigned code[16384], check; };
EVAL void build(Result &r) {
  for (unsigned i = 0; i < 16384; i++) {
    unsigned x = i ^ i >> 1;
    for (int round = 0; round < 100; round++) x = (x & 4 ? x << 3 ^ 0x9e3779b9u : x >> 2) + (x >> 27 | 1);
    r.code[i] = x;
    r.check += x;
  }
}
PUBLISH
