// Stack objects: small structures that are passed by address, returned and copied.
#include "kernel.h"
struct Result { unsigned check; };
struct Span { unsigned from, to, weight, marks[3]; };
__attribute__((noinline)) EVAL Span split(const Span &s, unsigned &seed) {
  Span part = s;
  seed = seed * 22695477u + 1;
  part.to = s.from + (s.to - s.from) / 2, part.marks[seed >> 31] += s.weight;
  return part;
}
EVAL void visit(const Span &s, unsigned &seed, Result &r) {
  if (s.to - s.from < 2) {
    r.check = r.check * 31 + s.marks[0] + s.from;
    return;
  }
  Span left = split(s, seed), right = s;
  right.from = left.to, right.weight += left.marks[1];
  visit(left, seed, r), visit(right, seed, r);
  r.check += right.weight;
}
EVAL void build(Result &r) {
  unsigned seed = 7;
  for (unsigned round = 0; round < 200; round++) visit(Span{round, round + 1000, 1, {}}, seed, r);
}
PUBLISH
