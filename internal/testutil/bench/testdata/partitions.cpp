// Calls: counting integer partitions by plain recursion.
#include "kernel.h"
struct Result { unsigned count[48], check; };
EVAL unsigned ways(int n, int largest) {
  if (n == 0) return 1;
  unsigned total = 0;
  for (int part = largest < n ? largest : n; part > 0; part--) total += ways(n - part, part);
  return total;
}
EVAL void build(Result &r) {
  for (int n = 0; n < 44; n++) r.check += r.count[n] = ways(n, n);
}
PUBLISH
